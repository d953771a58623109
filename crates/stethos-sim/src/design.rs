//! What is fixed when a unit is built, and how it sounds when healthy.

use crate::motion::{Cycle, Motion};
use crate::random::{Purpose, Random};
use crate::track::{Band, Harmonic, Track};

/// The RMS of a healthy machine while it runs, about −30 dB full scale. Other levels are multiples of it.
pub(crate) const LEVEL: f64 = 0.03;

/// A type of machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A fan that never stops.
    Steady,
    /// A geared drive that runs for a second or two, then rests.
    Intermittent,
}

#[derive(Debug, Clone)]
pub(crate) struct Design {
    /// Tells this unit's random streams from those of every other.
    pub(crate) serial: u64,
    pub(crate) shaft_hz: f64,
    pub(crate) cycle: Option<Cycle>,
    /// Balls that pass a point of the outer race in one turn.
    pub(crate) ball_pass_order: f64,
    pub(crate) bearing_housing: Band,
    pub(crate) seal: Band,
    harmonics: Vec<Harmonic>,
    /// Turbulence, and the modes of the casing that it excites, each with its RMS.
    noises: [(Band, f64); 4],
}

impl Design {
    pub(crate) fn new(kind: Kind, unit: u64) -> Self {
        let serial = unit << 1 | kind as u64;
        let mut random = Random::new(Purpose::Design, serial, 0);
        let (shaft_hz, blades_or_teeth, cycle) = match kind {
            Kind::Steady => (random.between(38.0, 58.0), random.between(5.0, 10.0), None),
            Kind::Intermittent => {
                let cycle = Cycle { on_seconds: random.between(1.0, 1.7), off_seconds: random.between(0.8, 1.3) };
                (random.between(32.0, 48.0), random.between(13.0, 22.0), Some(cycle))
            }
        };
        let mut band = |low, high, quality| {
            let centre_hz = random.between(low, high);
            Band::new(centre_hz, centre_hz / quality)
        };
        let noises = [
            (band(500.0, 800.0, 0.5), 0.5),
            (band(250.0, 500.0, 8.0), 0.3),
            (band(900.0, 1600.0, 10.0), 0.25),
            (band(2200.0, 3400.0, 12.0), 0.15),
        ];
        let (bearing_housing, seal) = (band(3800.0, 5600.0, 12.0), band(1700.0, 2600.0, 2.5));
        let harmonics = harmonics(blades_or_teeth as usize, &mut random);
        Self {
            serial,
            shaft_hz,
            cycle,
            ball_pass_order: random.between(3.1, 3.9),
            bearing_housing,
            seal,
            harmonics,
            noises,
        }
    }

    /// The phase of a line that the healthy rotor already has, from its residual imbalance.
    pub(crate) fn shaft_phase(&self, order: usize) -> f64 {
        let line = self.harmonics.iter().find(|line| line.order == order);
        line.map_or(0.0, |line| line.phase)
    }

    /// Adds one clip of the healthy sound at `level`, and returns how the machine moved in it.
    pub(crate) fn run(&self, track: &mut Track, level: f64, seed: u64) -> Motion {
        let mut random = Random::new(Purpose::Motion, self.serial, seed);
        let motion = Motion::new(self.shaft_hz, self.cycle, track, &mut random);

        let mut random = Random::new(Purpose::Healthy, self.serial, seed);
        let level = level * random.factor(0.06);
        // Load raises the tones, which come from forces, and leaves the turbulence alone.
        let load = random.factor(0.08);
        let tones = self
            .harmonics
            .iter()
            .map(|&harmonic| Harmonic { rms: harmonic.rms * level * load * random.factor(0.08), ..harmonic });
        motion.add_tones(track, tones);
        for (band, rms) in self.noises {
            track.add_noise(band, rms * level * random.factor(0.05), &mut random, |i| motion.drive[i]);
        }
        // The gears take up their backlash at each start.
        for &(start, _) in motion.active.iter().filter(|(start, _)| *start > 0.0) {
            for (mode, _) in &self.noises[1..] {
                track.add_impact(*mode, 1.5 * level * random.factor(0.15), start);
            }
        }
        motion
    }
}

/// The shaft's low orders, then multiples of the blade-pass or gear-mesh order with their sidebands.
/// Together they hold a little over half of the machine's power.
fn harmonics(pass_order: usize, random: &mut Random) -> Vec<Harmonic> {
    let mut lines = vec![(1, 0.25), (2, 0.14), (3, 0.08), (4, 0.05)];
    for multiple in 1..=5 {
        let (order, rms) = (multiple * pass_order, 0.55 / multiple as f64 * random.between(0.8, 1.2));
        lines.extend([(order - 1, 0.15 * rms), (order, rms), (order + 1, 0.15 * rms)]);
    }
    lines.into_iter().map(|(order, rms)| Harmonic { order, rms, phase: random.angle() }).collect()
}
