use crate::design::{Design, LEVEL};
use crate::motion::Motion;
use crate::random::{Purpose, Random, ease};
use crate::track::{Harmonic, Track};

/// How much a fault's strength varies from clip to clip.
const STRENGTH_SPREAD: f64 = 0.45;
/// The share of each turn for which a rubbing rotor touches.
const CONTACT_ARC: f32 = 0.3;

/// Something wrong with a machine. [`Machine::with_severity`](crate::Machine::with_severity) says how wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fault {
    /// Mass off the axis: the line at the shaft's frequency grows, and its first overtones with it.
    Imbalance,
    /// A pit in a bearing's outer race: each passing ball rings the housing, at 4 to 5 kHz or so.
    Bearing,
    /// The rotor touches its seal: a burst of friction noise, around 2 kHz, once in each turn.
    Rubbing,
}

impl Fault {
    /// Every fault.
    pub const ALL: [Self; 3] = [Self::Imbalance, Self::Bearing, Self::Rubbing];

    pub(crate) fn add_to(self, track: &mut Track, design: &Design, motion: &Motion, severity: f64, seed: u64) {
        let mut random = Random::new(Purpose::Fault, design.serial, seed);
        let level = LEVEL * severity * random.factor(STRENGTH_SPREAD);
        match self {
            Self::Imbalance => add_imbalance(track, design, motion, level),
            Self::Bearing => add_ball_impacts(track, design, motion, level, &mut random),
            Self::Rubbing => add_friction(track, design, motion, level, &mut random),
        }
    }
}

fn add_imbalance(track: &mut Track, design: &Design, motion: &Motion, level: f64) {
    let lines = [(1, 0.3), (2, 0.14), (3, 0.08)];
    let harmonics = lines.map(|(order, rms)| Harmonic { order, rms: rms * level, phase: design.shaft_phase(order) });
    motion.add_tones(track, harmonics);
}

fn add_ball_impacts(track: &mut Track, design: &Design, motion: &Motion, level: f64, random: &mut Random) {
    let mut next_turn = 1.0 / design.ball_pass_order;
    for (i, (&turns, &drive)) in motion.turns.iter().zip(&motion.drive).enumerate() {
        if turns >= next_turn {
            let peak = 0.36 * level * f64::from(drive) * random.factor(0.25);
            track.add_impact(design.bearing_housing, peak, i as f64 / track.rate);
            // Balls slip by a percent or so, which smears the train's high harmonics.
            next_turn = turns + random.factor(0.01) / design.ball_pass_order;
        }
    }
}

fn add_friction(track: &mut Track, design: &Design, motion: &Motion, level: f64, random: &mut Random) {
    let pressure = random.drift(0.4, 0.7 * track.rate, track.len());
    track.add_noise(design.seal, 0.6 * level, random, |i| {
        let from_contact = (motion.turns[i].fract() as f32 - 0.5).abs();
        motion.drive[i] * pressure[i] * ease(1.0 - 2.0 * from_contact / CONTACT_ARC)
    });
}
