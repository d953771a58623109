use std::mem::swap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use rayon::prelude::*;

use super::plain::Sequence;
use super::{Frozen, append_rows};
use crate::kernel::Matrix;
use crate::ops::{Pass, Scratch};
use crate::plan::Source;
use crate::{Error, Result};

/// The most frames that pass through the layers together, few enough to stay in the cache.
const BLOCK: usize = 112;
/// A thread is not worth waking for fewer frames.
const SMALLEST_BLOCK: usize = 16;

/// Runs a network for sequences on frames as they come.
///
/// The output does not depend on how the input is cut into pieces. A long piece is cut into blocks,
/// and each thread takes one through the layers, just behind the thread with the block before.
#[derive(Debug)]
pub struct Stream {
    network: Arc<Frozen>,
    stages: Vec<InTurn<Stage>>,
    workers: Vec<Buffers>,
    /// In place of the stages, on a device that runs the plain forms.
    plain: Sequence,
}

/// A run of layers that no skip connection leaves, with what they remember of earlier blocks.
#[derive(Debug)]
struct Stage {
    layers: Range<usize>,
    /// For each layer, the input lines that its later outputs will read.
    history: Vec<Matrix>,
    /// For each layer that forks, the skipped lines whose branch still lags behind.
    waiting: Vec<Matrix>,
}

#[derive(Debug, Default)]
struct Buffers {
    current: Matrix,
    next: Matrix,
    joined: Matrix,
    forked: Matrix,
    sources: Vec<Source>,
    scratch: Scratch,
}

/// A value that blocks visit in order of their numbers.
#[derive(Debug)]
struct InTurn<T> {
    next_and_value: Mutex<(usize, T)>,
    visited: Condvar,
}

impl<T> InTurn<T> {
    fn new(value: T) -> Self {
        Self { next_and_value: Mutex::new((0, value)), visited: Condvar::new() }
    }

    /// Blocks are handed out in order, so the one that is waited for always has a running thread.
    fn visit(&self, block: usize, blocks: usize, work: impl FnOnce(&mut T)) {
        let guard = self.next_and_value.lock().unwrap_or_else(PoisonError::into_inner);
        let mut guard =
            self.visited.wait_while(guard, |(next, _)| *next != block).unwrap_or_else(PoisonError::into_inner);
        work(&mut guard.1);
        guard.0 = (block + 1) % blocks;
        drop(guard);
        if block + 1 < blocks {
            self.visited.notify_all();
        }
    }
}

impl Stream {
    /// Starts a sequence.
    pub fn new(network: Arc<Frozen>) -> Result<Self> {
        if network.architecture.window.is_some() {
            return Err(Error::Usage("the network reads windows, not sequences"));
        }
        let (mut stages, mut start, mut in_branch) = (Vec::new(), 0, false);
        for (index, layer) in network.architecture.layers.iter().enumerate() {
            in_branch = (in_branch || layer.forks) && layer.skip_from.is_none();
            if !in_branch {
                let empty = vec![Matrix::default(); index + 1 - start];
                let mut stage = Stage { layers: start..index + 1, history: empty.clone(), waiting: empty };
                stage.reset(&network);
                stages.push(InTurn::new(stage));
                start = index + 1;
            }
        }
        Ok(Self { network, stages, workers: vec![Buffers::default()], plain: Sequence::default() })
    }

    /// Takes whole frames and appends the outputs that they complete. A causal network gives one
    /// for each frame at once.
    pub fn push(&mut self, frames: &[f32], output: &mut Vec<f32>) -> Result<()> {
        let bands = self.network.architecture.bands;
        Error::check_length("the input", frames.len().next_multiple_of(bands), frames.len())?;
        if let Some(network) = &self.network.plain {
            return self.plain.push(network, frames, false, output);
        }
        let count = frames.len() / bands;
        let threads = rayon::current_num_threads().min(count / SMALLEST_BLOCK).max(1);
        let blocks = count.div_ceil(BLOCK).next_multiple_of(threads);
        let (taken, output) = (AtomicUsize::new(0), InTurn::new(output));
        let work = |buffers: &mut Buffers| {
            while let Some(block) = Some(taken.fetch_add(1, Ordering::Relaxed)).filter(|&block| block < blocks) {
                let own = &frames[count * block / blocks * bands..count * (block + 1) / blocks * bands];
                buffers.current.fill(own.len() / bands, bands, own.chunks_exact(bands));
                for stage in &self.stages {
                    stage.visit(block, blocks, |stage| stage.run(&self.network, buffers, false));
                }
                output.visit(block, blocks, |output| append_rows(&buffers.current, 0..buffers.current.rows(), output));
            }
        };
        self.workers.resize_with(self.workers.len().max(threads), Buffers::default);
        self.workers[..threads].par_iter_mut().for_each(work);
        Ok(())
    }

    /// Appends the outputs that were waiting for later frames, and starts a new sequence.
    pub fn finish(&mut self, output: &mut Vec<f32>) -> Result<()> {
        if let Some(network) = &self.network.plain {
            return self.plain.push(network, &[], true, output);
        }
        let buffers = &mut self.workers[0];
        buffers.current.reshape(0, self.network.architecture.bands);
        for stage in &self.stages {
            stage.visit(0, 1, |stage| {
                stage.run(&self.network, buffers, true);
                stage.reset(&self.network);
            });
        }
        append_rows(&buffers.current, 0..buffers.current.rows(), output);
        Ok(())
    }
}

impl Stage {
    fn reset(&mut self, network: &Frozen) {
        for (slot, layer) in network.architecture.layers[self.layers.clone()].iter().enumerate() {
            self.history[slot].zero(layer.op.taps().map_or(0, |taps| taps.zeros_before(1)), layer.input.channels);
            self.waiting[slot].zero(0, layer.input.channels);
        }
    }

    /// Takes the current block through the layers. At the end of the sequence, zeros follow it.
    fn run(&mut self, network: &Frozen, buffers: &mut Buffers, ends: bool) {
        let Buffers { current, next, joined, forked, sources, scratch } = buffers;
        for (slot, index) in self.layers.clone().enumerate() {
            let (layer, weights) = (&network.architecture.layers[index], &network.prepared[index]);
            // Mostly the input can be set aside once this layer has read it, which spares a copy.
            let sets_aside = layer.forks && layer.skip_from.is_none() && self.waiting[slot].rows() == 0;
            if layer.forks && !sets_aside {
                forked.join(&self.waiting[slot], current, 0);
            }
            let (mut input, mut lines) = (&*current, current.rows());
            if let Some(taps) = layer.op.taps() {
                joined.join(&self.history[slot], current, if ends { taps.reach() - taps.zeros_before(1) } else { 0 });
                (input, lines) = (&*joined, joined.rows().saturating_sub(taps.reach()));
                self.history[slot].copy_rows(input, lines..input.rows());
                sources.clear();
                for line in 0..lines {
                    sources.extend((0..taps.count).map(|tap| Some((line + tap * taps.dilation) as u32)));
                }
            }
            if let Some(fork) = layer.skip_from {
                self.waiting[fork - self.layers.start].copy_rows(forked, lines..forked.rows());
                swap(next, forked);
            }
            layer.shape_output(lines, next);
            layer.op.forward(Pass { input, sources, weights, scratch }, layer.finish(weights), next);
            if sets_aside {
                swap(current, forked);
            }
            swap(current, next);
        }
    }
}
