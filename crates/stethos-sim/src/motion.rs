//! When a machine runs, and how its shaft turns.

use crate::random::{Random, ease};
use crate::track::{Harmonic, Track};

/// How long a drive takes to reach its speed, and to brake. Both lie within an active span.
const RAMP_SECONDS: f64 = 0.08;

/// The typical work cycle of a machine that starts and stops.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cycle {
    pub(crate) on_seconds: f64,
    pub(crate) off_seconds: f64,
}

impl Cycle {
    pub(crate) fn duty(self) -> f64 {
        self.on_seconds / (self.on_seconds + self.off_seconds)
    }

    /// Runs that overlap a clip. The clip cuts in at any point, so the first may start before 0.
    fn runs(self, seconds: f64, mut random: Random) -> Vec<(f64, f64)> {
        let mut runs = Vec::new();
        let mut start = -random.between(0.0, self.on_seconds + self.off_seconds);
        while start < seconds {
            let end = start + self.on_seconds * random.factor(0.08);
            runs.push((start, end));
            start = end + self.off_seconds * random.factor(0.2);
        }
        runs
    }
}

pub(crate) struct Motion {
    /// This clip's running speed.
    pub(crate) shaft_hz: f64,
    pub(crate) active: Vec<(f64, f64)>,
    /// For each sample, the share of the running speed: 0 at rest.
    pub(crate) drive: Vec<f32>,
    /// For each sample, the turns that the shaft has made.
    pub(crate) turns: Vec<f64>,
}

impl Motion {
    pub(crate) fn new(nominal_hz: f64, cycle: Option<Cycle>, track: &Track, random: &mut Random) -> Self {
        let seconds = track.seconds();
        let shaft_hz = nominal_hz * random.factor(0.006);
        let runs = match cycle {
            Some(cycle) => cycle.runs(seconds, random.fork()),
            None => vec![(f64::NEG_INFINITY, f64::INFINITY)],
        };

        let mut drive = vec![0.0; track.len()];
        let index = |time: f64| ((time * track.rate).ceil() as usize).min(track.len());
        let interval = track.rate.recip();
        for &(start, end) in &runs {
            for (i, drive) in drive.iter_mut().enumerate().take(index(end)).skip(index(start)) {
                let time = i as f64 * interval;
                *drive = ease(((time - start).min(end - time) / RAMP_SECONDS) as f32);
            }
        }

        let mut turned = random.between(0.0, 1.0);
        let wander = random.drift(0.002, 1.5 * track.rate, track.len());
        let turns = drive.iter().zip(wander).map(|(drive, wander)| {
            turned += shaft_hz * interval * f64::from(drive * wander);
            turned
        });
        let active = runs.iter().map(|&(start, end)| (start.max(0.0), end.min(seconds)));
        Self { shaft_hz, active: active.filter(|(start, end)| start < end).collect(), turns: turns.collect(), drive }
    }

    /// Adds harmonics of the shaft, which follow its speed and fade as it stops.
    pub(crate) fn add_tones(&self, track: &mut Track, harmonics: impl IntoIterator<Item = Harmonic>) {
        track.add_tones(harmonics, self.shaft_hz, |i| self.turns[i], |i| self.drive[i]);
    }
}
