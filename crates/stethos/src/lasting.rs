//! Telling a lasting sound from a passing one.

use std::ops::Range;

use crate::WindowScore;

/// A sound this short may be a passing one. It colours every window that touches it, so an excess
/// counts only if it outlasts a window by more than this.
const PASSING_SECONDS: f64 = 5.0;

/// The length of a detector's windows, and the time from one to the next, in seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lasting {
    pub(crate) window: f64,
    pub(crate) hop: f64,
}

impl Lasting {
    /// How many windows in a row outlast a passing sound, given the time from each to the next. Time in
    /// which the machine was off does not count.
    fn run_over(self, mut steps: impl Iterator<Item = f64>) -> Option<usize> {
        let mut lasted = 0.0;
        let last_step = steps.position(|step| {
            lasted += step.min(self.hop);
            lasted > self.window + PASSING_SECONDS
        });
        Some(last_step? + 2)
    }

    /// How many windows of a stream outlast a passing sound.
    pub(crate) fn run(self) -> usize {
        self.run_over(std::iter::repeat(self.hop)).unwrap_or(1)
    }

    /// The shortest start of `windows` that outlasts a passing sound.
    fn leading_run(self, windows: &[WindowScore]) -> Option<&[WindowScore]> {
        windows.get(..self.run_over(windows.windows(2).map(|pair| pair[1].start - pair[0].start))?)
    }

    /// The window that sets a clip's score: the lowest of the best run. A clip without room for a run
    /// cannot tell a passing sound from a lasting one, so its middling window decides.
    pub(crate) fn deciding<'a>(self, windows: &'a [WindowScore], silences: &[usize]) -> Option<&'a WindowScore> {
        let by_score = |a: &&WindowScore, b: &&WindowScore| a.score.value.total_cmp(&b.score.value);
        let lowest_of_runs = |part: &'a [WindowScore]| {
            (0..part.len()).map_while(move |first| self.leading_run(&part[first..])?.iter().min_by(by_score))
        };
        between(silences, windows).flat_map(lowest_of_runs).max_by(by_score).or_else(|| {
            let mut sorted: Vec<&WindowScore> = windows.iter().collect();
            sorted.sort_by(by_score);
            sorted.get(windows.len() / 2).copied()
        })
    }

    /// The seconds under each run of anomalous windows that lasts; in a clip without room for that, under any.
    pub(crate) fn stretches(self, windows: &[WindowScore], silences: &[usize]) -> Vec<Range<f64>> {
        let lasts = |run: &[WindowScore]| self.leading_run(run).is_some();
        let has_room = between(silences, windows).any(lasts);
        let runs = between(silences, windows).flat_map(|part| part.split(|window| !window.anomalous));
        let runs = runs.filter(|run| !has_room || lasts(run));
        runs.filter_map(|run| Some(run.first()?.start..run.last()?.end)).collect()
    }
}

/// The windows on both edges of a dropout are unusual, so a run must not reach across one.
/// `silences` holds the number of windows before each silent one.
fn between<'a>(silences: &[usize], windows: &'a [WindowScore]) -> impl Iterator<Item = &'a [WindowScore]> {
    let (starts, ends) =
        ([0].into_iter().chain(silences.iter().copied()), silences.iter().copied().chain([windows.len()]));
    starts.zip(ends).map(|(start, end)| &windows[start..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    const LASTING: Lasting = Lasting { window: 10.0, hop: 2.5 };

    /// Ten-second windows, 2.5 s apart, that score 9 where they touch the sound and 1 elsewhere.
    fn windows(sound: Range<f64>, count: usize) -> Vec<WindowScore> {
        let window = |index| {
            let start = 2.5 * index as f64;
            let value = if start < sound.end && sound.start < start + 10.0 { 9.0 } else { 1.0 };
            WindowScore {
                start,
                end: start + 10.0,
                score: value.into(),
                anomalous: value > 5.0,
                p_value: None,
                reason: None,
            }
        };
        (0..count).map(window).collect()
    }

    fn level(sound: Range<f64>, count: usize) -> f64 {
        LASTING.deciding(&windows(sound, count), &[]).unwrap().score.value
    }

    #[test]
    fn a_lasting_sound_is_a_stretch_and_a_passing_one_beside_it_is_none() {
        let mut both = windows(100.0..130.0, 100);
        both[..20].clone_from_slice(&windows(20.0..22.0, 20));
        assert_eq!(LASTING.stretches(&both, &[]), vec![92.5..137.5; 1]);
        assert_eq!(LASTING.stretches(&windows(14.0..30.0, 5), &[]), vec![5.0..20.0; 1]);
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
