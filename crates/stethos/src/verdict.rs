use stethos_audio::Warning;

use crate::{Reason, Score};

/// A sound this short may be a passing one. It colours every window that touches it, so an excess
/// counts only if it outlasts a window by more than this.
pub(crate) const PASSING_SECONDS: f64 = 5.0;

/// What a [`Detector`](crate::Detector) makes of a clip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Higher is more anomalous. For a long clip, the highest level that lasted long enough to
    /// raise an alarm.
    pub score: f64,
    /// The highest score that counts as healthy.
    pub threshold: f64,
    /// Whether the score is above the threshold.
    pub anomalous: bool,
    /// The chance that a healthy clip scores this high, which means the same for every machine.
    /// With `n` calibration clips it is at least `1/(n + 1)`. The gamma rule gives none.
    pub p_value: Option<f64>,
    /// The largest change from healthy sound, for a method that can tell, as `profile` can.
    pub reason: Option<Reason>,
    /// For an ensemble, each member's standardised score. They add up to the whole.
    pub parts: Vec<f64>,
    /// If a codec has emptied the top of the spectrum and the method left it out, where that begins.
    pub judged_below_hz: Option<f64>,
    /// Every window that was scored, in order. A short clip is one window.
    pub windows: Vec<WindowScore>,
    /// About how much of a long clip was digital silence, and could not be judged.
    pub silent_seconds: f64,
    /// Faults of the file that did not keep it from being read.
    pub warnings: Vec<Warning>,
}

/// The score of one stretch of a clip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowScore {
    /// Seconds from the start of the clip.
    pub start: f64,
    /// Seconds from the start of the clip.
    pub end: f64,
    /// What the method gave.
    pub score: Score,
    /// Whether this window alone is above the threshold.
    pub anomalous: bool,
    /// As [`Verdict::p_value`], for this window.
    pub p_value: Option<f64>,
    /// As [`Verdict::reason`], for this window.
    pub reason: Option<Reason>,
}

/// The window that sets a clip's score: the lowest of the best run that is long enough. Time in which
/// nothing could be scored does not count. A clip too short for a run cannot tell a passing sound from a
/// lasting one, so its middling window decides.
pub(crate) fn deciding_window(windows: &[WindowScore], window_seconds: f64, hop_seconds: f64) -> Option<&WindowScore> {
    let by_score = |a: &&WindowScore, b: &&WindowScore| a.score.value.total_cmp(&b.score.value);
    let lowest_of_run = |first: usize| {
        let mut lasted = 0.0;
        let length = windows[first..].windows(2).position(|pair| {
            lasted += (pair[1].start - pair[0].start).min(hop_seconds);
            lasted > window_seconds + PASSING_SECONDS
        })?;
        windows[first..first + length + 2].iter().min_by(by_score)
    };
    (0..windows.len()).map_while(lowest_of_run).max_by(by_score).or_else(|| {
        let mut sorted: Vec<&WindowScore> = windows.iter().collect();
        sorted.sort_by(by_score);
        sorted.get(windows.len() / 2).copied()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten-second windows, 2.5 s apart, that score 9 where they touch the sound and 1 elsewhere.
    fn level(sound: std::ops::Range<f64>, windows: usize) -> f64 {
        let window = |index| {
            let start = 2.5 * index as f64;
            let value = if start < sound.end && sound.start < start + 10.0 { 9.0 } else { 1.0 };
            WindowScore { start, end: start + 10.0, score: value.into(), anomalous: false, p_value: None, reason: None }
        };
        deciding_window(&(0..windows).map(window).collect::<Vec<_>>(), 10.0, 2.5).unwrap().score.value
    }

    #[test]
    fn a_passing_sound_does_not_set_the_score_but_a_lasting_one_does() {
        for tenth in 200..230 {
            let start = f64::from(tenth) / 10.0;
            assert_eq!(level(start..start + 5.0, 40), 1.0);
            assert_eq!(level(start..start + 10.1, 40), 9.0);
        }
    }

    #[test]
    fn a_clip_shorter_than_a_run_follows_most_of_its_windows() {
        assert_eq!((level(14.0..30.0, 5), level(0.0..4.0, 5)), (9.0, 1.0));
    }
}
