//! From windows' scores to alarms: k of n, with hysteresis.

use std::collections::VecDeque;

/// Quiet windows in a row that end an alarm.
const TO_CLEAR: usize = 5;

#[derive(Debug)]
pub(super) struct Alarm {
    /// So many windows in a row outlast a passing sound.
    run: usize,
    threshold: f64,
    /// Under the threshold, so that a score that hovers about it does not clear and raise by turns.
    clear_level: f64,
    recent: VecDeque<bool>,
    quiet: usize,
    pub(super) stands: bool,
}

impl Alarm {
    /// `held_out` holds healthy scores in rising order, or none.
    pub(super) fn new(run: usize, threshold: f64, held_out: &[f64]) -> Self {
        let usual_high = held_out.get(held_out.len() * 9 / 10).map_or(threshold, |score| score.min(threshold));
        let recent = VecDeque::with_capacity(3 * run);
        Self { run, threshold, clear_level: usual_high.midpoint(threshold), recent, quiet: 0, stands: false }
    }

    /// Takes a window's score, and says whether that raised or cleared the alarm.
    ///
    /// It is raised by k of the last k windows, or, for a fault that comes and goes, by 2k of the last
    /// 3k, which two passing sounds cannot reach either.
    pub(super) fn changes(&mut self, score: f64) -> bool {
        self.recent.truncate(3 * self.run - 1);
        self.recent.push_front(score > self.threshold);
        self.quiet = if score <= self.clear_level { self.quiet + 1 } else { 0 };
        let of_last = |windows: usize| self.recent.iter().take(windows).filter(|&&over| over).count();
        let changes = if self.stands {
            self.quiet >= TO_CLEAR
        } else {
            of_last(self.run) == self.run || of_last(3 * self.run) >= 2 * self.run
        };
        if changes {
            self.stands = !self.stands;
            self.recent.clear();
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::Alarm;

    /// The windows at which the alarm changes. `#` is over the threshold, `-` just under it, `.` well under.
    fn changes(windows: &str) -> Vec<usize> {
        let mut alarm = Alarm::new(3, 10.0, &[0.0]);
        let score = |window| [0.0, 9.0, 11.0][".-#".find(window).unwrap()];
        windows
            .chars()
            .enumerate()
            .filter(|&(_, window)| alarm.changes(score(window)))
            .map(|(index, _)| index)
            .collect()
    }

    #[test]
    fn passing_sounds_raise_nothing() {
        assert!(changes("..##..##..##..").is_empty());
    }

    #[test]
    fn a_fault_that_comes_and_goes_raises_an_alarm() {
        assert_eq!(changes("##-##-##-##"), [7]);
    }

    #[test]
    fn a_fault_raises_one_alarm_however_it_hovers() {
        assert_eq!(changes(".###------###....#.....##"), [3, 22]);
    }
}
