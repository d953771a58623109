//! Which lines each layer reads. A line is one time step of one layer.
//!
//! Overlapping windows hold the same frames, so most lines of their early layers are equal too. Two
//! lines are equal when they read the same lines, and the plan then lists them once.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use crate::kernel::Matrix;
use crate::layer::Layer;

/// The index of a line, or `None` for zero padding.
pub(crate) type Source = Option<u32>;

/// How an output position reads its input along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Taps {
    pub(crate) count: usize,
    pub(crate) dilation: usize,
    pub(crate) stride: usize,
    /// The zeros in front, or `None` for Keras's rule, which puts an odd one behind.
    pub(crate) before: Option<usize>,
}

impl Taps {
    pub(crate) fn same(stride: usize) -> Self {
        Self { count: 3, dilation: 1, stride, before: None }
    }

    /// All of `lines` lines at once.
    pub(crate) fn whole(lines: usize) -> Self {
        Self { count: lines, dilation: 1, stride: lines, before: Some(0) }
    }

    pub(crate) fn output_lines(self, lines: usize) -> usize {
        lines.div_ceil(self.stride)
    }

    /// The distance from the first tap to the last.
    pub(crate) fn reach(self) -> usize {
        (self.count - 1) * self.dilation
    }

    pub(crate) fn zeros_before(self, lines: usize) -> usize {
        let covered = self.output_lines(lines).saturating_sub(1) * self.stride + self.reach() + 1;
        self.before.unwrap_or(covered.saturating_sub(lines) / 2)
    }

    /// The position that `tap` of `output` reads, unless it is padding.
    pub(crate) fn source(self, lines: usize, output: usize, tap: usize) -> Option<usize> {
        (output * self.stride + tap * self.dilation).checked_sub(self.zeros_before(lines)).filter(|&line| line < lines)
    }
}

/// The lines of one layer.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    pub(crate) count: usize,
    /// For an op with taps, the input lines of each output line in turn.
    pub(crate) sources: Vec<Source>,
    /// For a layer with a skip connection, the line that is added to each output line.
    skipped: Vec<u32>,
}

impl Lines {
    /// Starts `output` as the skipped input, for the layer to add to.
    pub(crate) fn copy_skipped(&self, width: usize, forked: &Matrix, output: &mut Matrix) {
        for (line, &source) in self.skipped.iter().enumerate() {
            output.line_mut(line, width).copy_from_slice(forked.line(source as usize, width));
        }
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    windows: Vec<Range<usize>>,
    /// The frame that fills each input line.
    pub(crate) frames: Vec<usize>,
    pub(crate) layers: Vec<Lines>,
    /// The output lines of each window.
    pub(crate) outputs: Vec<Vec<u32>>,
}

/// The plans that were used last. Work is cut into pieces of only a few shapes.
#[derive(Debug, Default)]
pub(crate) struct Plans(Vec<Plan>);

impl Plans {
    const KEPT: usize = 4;

    /// Makes the plan for these ranges of frames the current one.
    pub(crate) fn select(&mut self, layers: &[Layer], windows: Vec<Range<usize>>) -> &Plan {
        let known = self.0.iter().position(|plan| plan.windows == windows);
        let plan = known.map_or_else(|| Plan::new(layers, windows), |index| self.0.remove(index));
        self.0.truncate(Self::KEPT - 1);
        self.0.insert(0, plan);
        self.current()
    }

    pub(crate) fn current(&self) -> &Plan {
        &self.0[0]
    }
}

impl Plan {
    fn new(layers: &[Layer], windows: Vec<Range<usize>>) -> Self {
        let overlap = windows.windows(2).any(|pair| pair[1].start < pair[0].end);
        let share = overlap && layers.iter().all(|layer| !layer.op.needs_whole_windows());
        let mut inputs = Numbering::new(share);
        let mut current: Vec<Vec<u32>> =
            windows.iter().map(|window| window.clone().map(|frame| inputs.number(frame)).collect()).collect();
        let mut count = inputs.keys.len();
        let mut forked = Vec::new();
        let mut plans = Vec::with_capacity(layers.len());
        for layer in layers {
            let mut lines = Lines::default();
            if layer.forks {
                forked.clone_from(&current);
            }
            if let Some(taps) = layer.op.taps() {
                let mut numbering = Numbering::new(share);
                for window in &mut current {
                    let read = |output, tap| taps.source(window.len(), output, tap).map(|line| window[line]);
                    *window = (0..taps.output_lines(window.len()))
                        .map(|output| {
                            numbering.number((0..taps.count).map(|tap| read(output, tap)).collect::<Vec<_>>())
                        })
                        .collect();
                }
                count = numbering.keys.len();
                lines.sources = numbering.keys.concat();
            }
            if layer.skip_from.is_some() {
                lines.skipped = vec![0; count];
                for (&line, &source) in current.iter().flatten().zip(forked.iter().flatten()) {
                    lines.skipped[line as usize] = source;
                }
            }
            plans.push(Lines { count, ..lines });
        }
        Self { windows, frames: inputs.keys, layers: plans, outputs: current }
    }
}

/// Numbers keys in order of arrival. When sharing, equal keys get one number.
struct Numbering<K> {
    keys: Vec<K>,
    known: Option<HashMap<K, u32>>,
}

impl<K: Clone + Eq + Hash> Numbering<K> {
    fn new(share: bool) -> Self {
        Self { keys: Vec::new(), known: share.then(HashMap::new) }
    }

    fn number(&mut self, key: K) -> u32 {
        let next = self.keys.len() as u32;
        let number = self.known.as_mut().map_or(next, |known| *known.entry(key.clone()).or_insert(next));
        if number == next {
            self.keys.push(key);
        }
        number
    }
}
