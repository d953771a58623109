use std::mem::swap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Frozen, append_rows};
use crate::kernel::Matrix;
use crate::ops::{Pass, Scratch};
use crate::plan::Source;
use crate::{Error, Result};

/// Frames that pass through the layers together: few enough to stay in the cache, and to fill and
/// drain the pipeline quickly.
const BLOCK: usize = 48;

/// Runs a network for sequences on frames as they come.
///
/// The output does not depend on how the input is cut into pieces. Long pieces are worked on by
/// several threads, each of which takes a run of layers.
#[derive(Debug)]
pub struct Stream {
    network: Arc<Frozen>,
    stages: Vec<Stage>,
}

/// A run of layers that no skip connection leaves.
#[derive(Debug, Default)]
struct Stage {
    layers: Range<usize>,
    /// For each layer, the input lines that its later outputs will read.
    history: Vec<Matrix>,
    /// For each layer with a skip connection, the skipped lines whose branch still lags behind.
    waiting: Vec<Matrix>,
    current: Matrix,
    next: Matrix,
    joined: Matrix,
    forked: Matrix,
    sources: Vec<Source>,
    scratch: Scratch,
}

impl Stream {
    /// Starts a sequence.
    pub fn new(network: Arc<Frozen>) -> Result<Self> {
        if network.architecture.window.is_some() {
            return Err(Error::Usage("the network reads windows, not sequences"));
        }
        let stage = |layers: Range<usize>| Stage {
            history: vec![Matrix::default(); layers.len()],
            waiting: vec![Matrix::default(); layers.len()],
            layers,
            ..Stage::default()
        };
        let stages = split(&network, rayon::current_num_threads()).into_iter().map(stage).collect();
        let mut stream = Self { network, stages };
        stream.reset();
        Ok(stream)
    }

    /// Takes whole frames and appends the outputs that they complete. A causal network gives one
    /// for each frame at once.
    pub fn push(&mut self, frames: &[f32], output: &mut Vec<f32>) -> Result<()> {
        let bands = self.network.architecture.bands;
        Error::check_length("the input", frames.len().next_multiple_of(bands), frames.len())?;
        let (network, blocks) = (&*self.network, frames.len().div_ceil(BLOCK * bands));
        let mut pipeline = |in_parallel: bool| {
            // At each tick, stage s works on block tick − s.
            for tick in 0..blocks + self.stages.len() - 1 {
                if let Some(block) = frames.chunks(BLOCK * bands).nth(tick) {
                    self.stages[0].current.fill(block.len() / bands, bands, block.chunks_exact(bands));
                }
                let busy = (tick + 1).saturating_sub(blocks)..self.stages.len().min(tick + 1);
                if in_parallel {
                    self.stages[busy.clone()].par_iter_mut().for_each(|stage| stage.run(network, false));
                } else {
                    self.stages[busy.clone()].iter_mut().for_each(|stage| stage.run(network, false));
                }
                busy.rev().for_each(|stage| hand_on(&mut self.stages[stage..], output));
            }
        };
        if blocks > 1 {
            rayon::scope(|_| pipeline(true))
        } else {
            pipeline(false)
        }
        Ok(())
    }

    /// Appends the outputs that were waiting for later frames, and starts a new sequence.
    pub fn finish(&mut self, output: &mut Vec<f32>) {
        self.stages[0].current.reshape(0, self.network.architecture.bands);
        for stage in 0..self.stages.len() {
            self.stages[stage].run(&self.network, true);
            hand_on(&mut self.stages[stage..], output);
        }
        self.reset();
    }

    fn reset(&mut self) {
        for stage in &mut self.stages {
            for (slot, layer) in self.network.architecture.layers[stage.layers.clone()].iter().enumerate() {
                stage.history[slot].zero(layer.op.taps().map_or(0, |taps| taps.zeros_before(1)), layer.input.channels);
                stage.waiting[slot].zero(0, layer.input.channels);
            }
        }
    }
}

/// Moves the first stage's result to the next stage, or out.
fn hand_on(stages: &mut [Stage], output: &mut Vec<f32>) {
    match stages {
        [stage, next, ..] => swap(&mut stage.current, &mut next.current),
        [last] => append_rows(&last.current, 0..last.current.rows(), output),
        [] => {}
    }
}

/// Cuts the layers into at most `count` runs of about equal work.
fn split(network: &Frozen, count: usize) -> Vec<Range<usize>> {
    let (layers, total) = (&network.architecture.layers, network.architecture.parameters());
    let (mut runs, mut start, mut work, mut in_branch) = (Vec::new(), 0, 0, false);
    for (index, layer) in layers.iter().enumerate() {
        work += layer.parameter_rows() * layer.output.channels;
        in_branch = (in_branch || layer.forks) && layer.skip_from.is_none();
        if index + 1 == layers.len() || !in_branch && work * count >= total * (runs.len() + 1) {
            runs.push(start..index + 1);
            start = index + 1;
        }
    }
    runs
}

impl Stage {
    /// Takes `current` through the layers. At the end of the sequence, zeros follow it.
    fn run(&mut self, network: &Frozen, ends: bool) {
        let Self { layers, history, waiting, current, next, joined, forked, sources, scratch } = self;
        for (slot, index) in layers.clone().enumerate() {
            let (layer, weights) = (&network.architecture.layers[index], &network.prepared[index]);
            if layer.forks {
                forked.join(&waiting[slot], current, 0);
            }
            let mut lines = current.rows();
            if let Some(taps) = layer.op.taps() {
                joined.join(&history[slot], current, if ends { taps.reach() - taps.zeros_before(1) } else { 0 });
                lines = joined.rows().saturating_sub(taps.reach());
                history[slot].copy_rows(joined, lines..joined.rows());
                sources.clear();
                sources.extend(
                    (0..lines)
                        .flat_map(|line| (0..taps.count).map(move |tap| Some((line + tap * taps.dilation) as u32))),
                );
                swap(current, joined);
            }
            if let Some(fork) = layer.skip_from {
                waiting[fork - layers.start].copy_rows(forked, lines..forked.rows());
                swap(next, forked);
            }
            layer.shape_output(lines, next);
            layer.op.forward(Pass { input: current, sources, weights, scratch }, layer.finish(weights), next);
            swap(current, next);
        }
    }
}
