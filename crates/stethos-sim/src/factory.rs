use crate::DEFAULT_SAMPLE_RATE;
use crate::design::{Design, Kind, LEVEL};
use crate::random::{Purpose, Random};
use crate::track::{Band, Harmonic, Track};

/// Neighbours are numbered above every unit that a caller can ask for.
const FIRST_NEIGHBOUR: u64 = 1 << 32;
const RUMBLE: Band = Band::new(70.0, 130.0);
const VENTILATION: Band = Band::new(500.0, 1500.0);
const COMPRESSED_AIR: Band = Band::new(4000.0, 5000.0);
/// The modes of a struck bar, as multiples of the lowest.
const BAR_MODES: [f64; 3] = [1.0, 2.756, 5.404];

/// A place with a background noise of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Factory {
    /// A plant room on 50 Hz mains: mostly rumble and ventilation, with a rare clank.
    A,
    /// An assembly hall on 60 Hz mains: brighter and busier, with a loud drive next door.
    B,
}

/// Each source comes with its RMS; their powers sum to about 1.
struct Mix {
    /// The mains frequency in hertz.
    hum: (f64, f64),
    noises: [(Band, f64); 3],
    neighbours: [(Kind, f64); 2],
    seconds_between_clanks: f64,
}

impl Factory {
    fn mix(self) -> Mix {
        match self {
            Self::A => Mix {
                hum: (50.0, 0.25),
                noises: [(RUMBLE, 0.65), (VENTILATION, 0.5), (COMPRESSED_AIR, 0.15)],
                neighbours: [(Kind::Steady, 0.35), (Kind::Intermittent, 0.35)],
                seconds_between_clanks: 6.0,
            },
            Self::B => Mix {
                hum: (60.0, 0.15),
                noises: [(RUMBLE, 0.45), (VENTILATION, 0.55), (COMPRESSED_AIR, 0.3)],
                neighbours: [(Kind::Steady, 0.25), (Kind::Intermittent, 0.7)],
                seconds_between_clanks: 2.5,
            },
        }
    }

    /// Adds the factory's noise with an RMS of about `level`.
    pub(crate) fn add_to(self, track: &mut Track, level: f64, seed: u64) {
        let mix = self.mix();
        let mut random = Random::new(Purpose::Factory, self as u64, seed);
        let (mains_hz, rms) = mix.hum;
        add_hum(track, mains_hz, rms * level, &mut random);
        for (band, rms) in mix.noises {
            let swell = random.drift(0.2, 2.0 * track.rate, track.len());
            track.add_noise(band, rms * level * random.factor(0.1), &mut random, |i| swell[i]);
        }
        for (kind, rms) in mix.neighbours {
            let neighbour = Design::new(kind, FIRST_NEIGHBOUR + self as u64);
            neighbour.run(track, rms * level * random.factor(0.2), random.seed());
        }
        add_clanks(track, mix.seconds_between_clanks, level, &mut random);
    }
}

/// Factory noise at 16 kHz, about as loud as a running machine: mains hum, rumble and air that swell
/// and fade, two other machines and the odd clank.
pub fn factory_noise(factory: Factory, seconds: f64, seed: u64) -> Vec<f32> {
    factory_noise_at(factory, seconds, seed, DEFAULT_SAMPLE_RATE)
}

/// [`factory_noise`] at another sample rate.
pub fn factory_noise_at(factory: Factory, seconds: f64, seed: u64, sample_rate: u32) -> Vec<f32> {
    let mut track = Track::silent(seconds, sample_rate);
    factory.add_to(&mut track, LEVEL, seed);
    track.samples
}

/// Iron cores flex twice in each mains cycle, so the even harmonics lead.
fn add_hum(track: &mut Track, mains_hz: f64, level: f64, random: &mut Random) {
    let lines = [(1, 0.3), (2, 0.8), (3, 0.2), (4, 0.4), (6, 0.25)];
    let harmonics = lines.map(|(order, rms)| Harmonic { order, rms: rms * level, phase: random.angle() });
    let step = mains_hz / track.rate;
    track.add_tones(harmonics, mains_hz, |i| i as f64 * step, |_| 1.0);
}

/// Metal parts that are dropped or struck at random times.
fn add_clanks(track: &mut Track, mean_gap: f64, level: f64, random: &mut Random) {
    let mut time = 0.0;
    loop {
        time -= mean_gap * (1.0 - random.between(0.0, 1.0)).ln();
        if time >= track.seconds() {
            return;
        }
        let (lowest_hz, peak) = (random.between(400.0, 1300.0), level * random.between(1.0, 4.0));
        for ratio in BAR_MODES {
            let mode = Band::new(ratio * lowest_hz, ratio * random.between(4.0, 10.0));
            track.add_impact(mode, peak / ratio.sqrt(), time);
        }
    }
}
