//! Inference through the plain forms, which is how a GPU runs a network.

use std::sync::{Mutex, PoisonError};

use candle_core::{Device, Tensor};

use crate::plain::{PlainLayer, forward};
use crate::{Architecture, Network, Result, Statistics};

/// The windows that pass through the layers together. A clip of ten seconds has about 300.
const BATCH: usize = 512;

/// A network's layers on their device.
#[derive(Debug)]
pub(super) struct Plain {
    device: Device,
    layers: Vec<PlainLayer>,
    bands: usize,
    /// Threads take turns, since they share one stream, and each pass takes much of a GPU's memory.
    turn: Mutex<()>,
}

impl Plain {
    pub(super) fn new(network: &Network, architecture: &Architecture, first: usize, device: Device) -> Result<Self> {
        // Detached, so that no graph is recorded; copied, so that further training leaves them be.
        let all = network.plain_layers(Statistics::Stored, |tensor| tensor.detach().copy()?.to_device(&device))?;
        let layers = all[first..][..architecture.layers.len()].to_vec();
        Ok(Self { device, layers, bands: architecture.bands, turn: Mutex::new(()) })
    }

    /// The frames go to the device once, and the windows are gathered there.
    pub(super) fn map_windows<T>(
        &self,
        frames: &[f32],
        starts: &[usize],
        window: usize,
        reduce: impl Fn(usize, &[f32]) -> T,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(starts.len());
        if starts.is_empty() {
            return Ok(results);
        }
        let frames = self.upload(frames)?;
        for starts in starts.chunks(BATCH) {
            let lines = starts.iter().flat_map(|&start| start as u32..(start + window) as u32);
            let input = frames.index_select(&Tensor::from_iter(lines, &self.device)?, 0)?;
            let outputs = self.run(&input.reshape((starts.len(), window, self.bands))?)?;
            let outputs = outputs.chunks_exact(outputs.len() / starts.len());
            results.extend(starts.iter().zip(outputs).map(|(&start, output)| reduce(start, output)));
        }
        Ok(results)
    }

    fn upload(&self, frames: &[f32]) -> Result<Tensor> {
        Ok(Tensor::from_slice(frames, (frames.len() / self.bands, self.bands), &self.device)?)
    }

    fn run(&self, input: &Tensor) -> Result<Vec<f32>> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(forward(&self.layers, input)?.output.flatten_all()?.to_vec1()?)
    }

    /// How many frames before and after its own an output of a sequence depends on.
    fn reach(&self) -> (usize, usize) {
        let taps = || self.layers.iter().filter_map(|plain| plain.layer.op.taps());
        let before = taps().map(|taps| taps.zeros_before(1)).sum();
        (before, taps().map(|taps| taps.reach()).sum::<usize>() - before)
    }
}

/// A sequence in pieces. Each piece is run again with the earlier frames that it depends on.
#[derive(Debug, Default)]
pub(super) struct Sequence {
    frames: Vec<f32>,
    /// The leading frames whose outputs have been given.
    given: usize,
}

impl Sequence {
    pub(super) fn push(&mut self, network: &Plain, frames: &[f32], ends: bool, output: &mut Vec<f32>) -> Result<()> {
        self.frames.extend_from_slice(frames);
        let ((before, after), held) = (network.reach(), self.frames.len() / network.bands);
        let ready = if ends { held } else { held.saturating_sub(after) };
        if ready > self.given {
            let outputs = network.run(&network.upload(&self.frames)?.unsqueeze(0)?)?;
            let width = outputs.len() / held;
            output.extend_from_slice(&outputs[self.given * width..ready * width]);
            self.given = ready;
        }
        let forgotten = if ends { held } else { self.given.saturating_sub(before) };
        self.frames.drain(..forgotten * network.bands);
        self.given -= forgotten;
        Ok(())
    }
}
