//! Which frames and bands say something about the machine.

use super::FEWEST_FRAMES;
use super::slices::larger;
use crate::Spectrogram;

/// Frames left out at each end, where codecs pad and recorders click: an eighth of a second.
const EDGE: usize = 4;
/// Digital silence in up to one frame in this many is a dropout. More is a gated machine's pause.
const DROPOUT_ONE_IN: usize = 5;
/// A fall of this many dB within a few bands, with nothing above it, is a filter's work and no machine's.
const CLIFF_DB: f32 = 25.0;
const CLIFF_WIDTH: usize = 4;

/// Lists the frames to pool, repeating them if they are too few.
pub(super) fn select_frames(log_mel: &Spectrogram, mask: Option<&[bool]>, numbers: &mut Vec<usize>) {
    let (frames, edge) = (log_mel.frames(), EDGE.min(log_mel.frames() / 4));
    let is_silent = |frame: usize| Spectrogram::is_silence(log_mel.frame(frame));
    let has_dropouts = (1..=frames / DROPOUT_ONE_IN).contains(&(0..frames).filter(|&frame| is_silent(frame)).count());
    // The two frames to each side of a silent one hold the cut.
    let is_cut = |frame: usize| has_dropouts && (frame.saturating_sub(2)..frames.min(frame + 3)).any(is_silent);
    numbers.clear();
    numbers.extend(
        (edge..frames - edge).filter(|&frame| mask.is_none_or(|mask| mask.get(frame) == Some(&true)) && !is_cut(frame)),
    );
    while (1..FEWEST_FRAMES).contains(&numbers.len()) {
        numbers.extend_from_within(..numbers.len().min(FEWEST_FRAMES - numbers.len()));
    }
}

/// The band at which the mean `levels` begin to fall for good, if that is well within the `kept` ones.
pub(super) fn find_cliff(levels: &[f32], kept: usize) -> Option<usize> {
    let fall = |band: usize| {
        let below = levels[band.saturating_sub(2 * CLIFF_WIDTH)..band].iter().copied().fold(f32::MAX, f32::min);
        below - levels[band + CLIFF_WIDTH..].iter().copied().fold(f32::MIN, larger)
    };
    let end = kept.saturating_sub(CLIFF_WIDTH / 2).min(levels.len().saturating_sub(CLIFF_WIDTH));
    (levels.len() * 3 / 4..end).find(|&band| fall(band) > CLIFF_DB)
}
