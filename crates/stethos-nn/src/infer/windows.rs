use std::mem::swap;

use rayon::prelude::*;

use super::{Frozen, append_rows};
use crate::kernel::Matrix;
use crate::ops::{Pass, Scratch};
use crate::plan::Plans;
use crate::{Error, Result};

/// A piece's widest layer holds about this many values, which keeps it near the second-level cache.
const PIECE_VALUES: usize = 1 << 16;
/// Windows share lines after a strided layer only if they start a multiple of the stride apart.
/// Past this many frames, the padding has reached nearly every line and nothing is left to share.
const SHARING_PERIOD: usize = 8;
/// With fewer windows in a piece than this, little is shared and weights are fetched too often.
const FEWEST_SHARING_WINDOWS: usize = 16;
const FEWEST_WINDOWS: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Workspace {
    plans: Plans,
    current: Matrix,
    next: Matrix,
    forked: Matrix,
    scratch: Scratch,
    output: Vec<f32>,
}

impl Frozen {
    /// Runs the windows that begin at the frames `starts`, and gives `reduce(start, output)` for each.
    ///
    /// `frames` is row-major. Windows are worked on in parallel, in pieces that fit a cache, and
    /// what overlapping windows have in common is computed once. A window's output does not depend
    /// on the other windows or on the number of threads.
    pub fn map_windows<T: Send>(
        &self,
        frames: &[f32],
        starts: &[usize],
        reduce: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let window = self.architecture.window.ok_or(Error::Usage("the network reads sequences, not windows"))?;
        let needed =
            starts.iter().max().map_or(0, |last| last.saturating_add(window).saturating_mul(self.architecture.bands));
        Error::check_length("the spectrogram", needed, frames.len().min(needed))?;
        if let Some(plain) = &self.plain {
            return plain.map_windows(&frames[..needed], starts, window, reduce);
        }

        let (period, piece) = self.piece_shape(window);
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_by_key(|&index| (starts[index] % period, starts[index]));
        let pieces: Vec<&[usize]> = order
            .chunk_by(|&a, &b| starts[a] % period == starts[b] % period)
            .flat_map(|phase| {
                let count = phase.len().div_ceil(piece);
                let count = if period == 1 { count.next_multiple_of(rayon::current_num_threads()) } else { count };
                phase.chunks(phase.len().div_ceil(count))
            })
            .collect();
        let run = |piece: &&[usize]| {
            let piece_starts: Vec<usize> = piece.iter().map(|&index| starts[index]).collect();
            let mut workspace = self.workspaces.take();
            self.run(frames, &piece_starts, window, &mut workspace);
            let results = piece
                .iter()
                .enumerate()
                .map(|(slot, &index)| (index, reduce(starts[index], self.output(slot, &mut workspace))));
            let results: Vec<_> = results.collect();
            self.workspaces.give(workspace);
            results
        };
        let mut results: Vec<_> = pieces.par_iter().with_max_len(1).flat_map_iter(run).collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// How far apart the windows of a piece start, and how many there are.
    fn piece_shape(&self, window: usize) -> (usize, usize) {
        let (mut lines, mut period, mut widest) = (window, 1, 1);
        for layer in self.architecture.layers.iter() {
            if let Some(taps) = layer.op.taps() {
                lines = taps.output_lines(lines);
                period *= if lines > 1 { taps.stride } else { 1 };
            }
            widest = widest.max(lines * layer.output.width * layer.output.channels);
        }
        let fewest = if period > 1 { FEWEST_SHARING_WINDOWS } else { FEWEST_WINDOWS };
        (period.min(SHARING_PERIOD), (PIECE_VALUES / widest).max(fewest))
    }

    fn run(&self, frames: &[f32], starts: &[usize], window: usize, workspace: &mut Workspace) {
        let Workspace { plans, current, next, forked, scratch, .. } = workspace;
        let (layers, bands, first) = (&self.architecture.layers, self.architecture.bands, starts[0]);
        let plan = plans.select(layers, starts.iter().map(|start| start - first..start - first + window).collect());
        current.fill(
            plan.frames.len(),
            bands,
            plan.frames.iter().map(|frame| &frames[(first + frame) * bands..][..bands]),
        );
        for ((layer, weights), lines) in layers.iter().zip(&self.prepared).zip(&plan.layers) {
            if layer.forks {
                swap(current, forked);
            }
            layer.shape_output(lines.count, next);
            lines.copy_skipped(layer.output.width, forked, next);
            let input = if layer.forks { &*forked } else { &*current };
            layer.op.forward(Pass { input, sources: &lines.sources, weights, scratch }, layer.finish(weights), next);
            swap(current, next);
        }
    }

    fn output<'a>(&self, window: usize, workspace: &'a mut Workspace) -> &'a [f32] {
        let width = self.architecture.output.width;
        match workspace.plans.current().outputs[window][..] {
            [line] if width == 1 => workspace.current.row(line as usize),
            ref lines => {
                workspace.output.clear();
                for first in lines.iter().map(|&line| line as usize * width) {
                    append_rows(&workspace.current, first..first + width, &mut workspace.output);
                }
                &workspace.output
            }
        }
    }
}
