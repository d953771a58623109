//! Whether the samples can be trusted at all.

use super::Heard;

pub(super) const BLOCKS_PER_SECOND: usize = 10;
/// A shorter dropout is a passing sound like any other, and may be a gated machine's pause.
const STUCK_BLOCKS: usize = 3 * BLOCKS_PER_SECOND;
/// Floats may go beyond full scale unharmed, so only samples at it count.
const FULL_SCALE: std::ops::RangeInclusive<f32> = 0.999..=1.0;
/// More than one sample in this many, over a second, is clipping.
const CLIPPED_ONE_IN: usize = 100;

#[derive(Debug, Default)]
pub(super) struct SignalCheck {
    stuck_blocks: usize,
    /// The samples at full scale in each block of the last second.
    clipped: [usize; BLOCKS_PER_SECOND],
}

impl SignalCheck {
    /// What is wrong with the signal as of this block.
    pub(super) fn fault(&mut self, block: &[f32]) -> Option<Heard> {
        let is_stuck = block.windows(2).all(|pair| pair[0] == pair[1]);
        self.stuck_blocks = if is_stuck { self.stuck_blocks + 1 } else { 0 };
        self.clipped.rotate_right(1);
        self.clipped[0] =
            if is_stuck { 0 } else { block.iter().filter(|sample| FULL_SCALE.contains(&sample.abs())).count() };
        let is_clipping = self.clipped.iter().sum::<usize>() * CLIPPED_ONE_IN > BLOCKS_PER_SECOND * block.len();
        (self.stuck_blocks >= STUCK_BLOCKS).then_some(Heard::NoSignal).or(is_clipping.then_some(Heard::Clipping))
    }
}
