use crate::DEFAULT_SAMPLE_RATE;
use crate::design::{Design, Kind, LEVEL};
use crate::factory::Factory;
use crate::fault::Fault;
use crate::motion::Cycle;
use crate::random::{Purpose, Random};
use crate::track::Track;

const DEFAULT_SNR_DB: f64 = 6.0;
/// Where the recorder clips. Only extreme severities and noise levels get there.
const FULL_SCALE: f32 = 0.999;

/// A mono clip, and when the machine ran in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    /// The samples, between −1 and 1 exclusive.
    pub samples: Vec<f32>,
    /// The start and end of each run in seconds: in order, apart, and within the clip.
    pub active: Vec<(f64, f64)>,
}

/// One unit of a type of machine, and how it is recorded.
#[derive(Debug, Clone)]
pub struct Machine {
    design: Design,
    sample_rate: u32,
    severity: f64,
    factory: Factory,
    snr_db: f64,
}

impl Machine {
    /// Builds a unit. Its number decides its speed, blades or teeth, resonances and work cycle.
    pub fn new(kind: Kind, unit: u32) -> Self {
        Self {
            design: Design::new(kind, unit.into()),
            sample_rate: DEFAULT_SAMPLE_RATE,
            severity: 1.0,
            factory: Factory::A,
            snr_db: DEFAULT_SNR_DB,
        }
    }

    /// Records at another rate than 16 kHz. Tones and resonances that it cannot hold are left out.
    #[must_use]
    pub fn with_sample_rate(self, sample_rate: u32) -> Self {
        Self { sample_rate, ..self }
    }

    /// Scales the amplitude of what a fault adds. The default, 1, is subtle.
    #[must_use]
    pub fn with_severity(self, severity: f64) -> Self {
        Self { severity, ..self }
    }

    /// Sets the surroundings of [`record_in_factory`](Self::record_in_factory), by default [`Factory::A`] at 6 dB.
    ///
    /// The ratio is that of the healthy machine's average power, rests included, to the noise's.
    /// It is met on average over clips, so that a clip's noise says nothing about its fault.
    #[must_use]
    pub fn with_factory(self, factory: Factory, snr_db: f64) -> Self {
        Self { factory, snr_db, ..self }
    }

    /// Samples a second.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Turns of the shaft a second. A clip's speed lies within about 1% of it.
    pub fn shaft_hz(&self) -> f64 {
        self.design.shaft_hz
    }

    /// Records the machine alone. A fault adds to the healthy clip of the same seed.
    pub fn record(&self, seconds: f64, fault: Option<Fault>, seed: u64) -> Recording {
        self.record_over(Track::silent(seconds, self.sample_rate), fault, seed)
    }

    /// Records the same clip as [`record`](Self::record), in factory noise.
    pub fn record_in_factory(&self, seconds: f64, fault: Option<Fault>, seed: u64) -> Recording {
        let duty = self.design.cycle.map_or(1.0, Cycle::duty);
        let noise_level = LEVEL * duty.sqrt() * 10f64.powf(-self.snr_db / 20.0);
        let noise_seed = Random::new(Purpose::Surroundings, self.design.serial, seed).seed();
        let mut track = Track::silent(seconds, self.sample_rate);
        self.factory.add_to(&mut track, noise_level, noise_seed);
        self.record_over(track, fault, seed)
    }

    fn record_over(&self, mut track: Track, fault: Option<Fault>, seed: u64) -> Recording {
        let motion = self.design.run(&mut track, LEVEL, seed);
        if let Some(fault) = fault {
            fault.add_to(&mut track, &self.design, &motion, self.severity, seed);
        }
        for sample in &mut track.samples {
            *sample = sample.clamp(-FULL_SCALE, FULL_SCALE);
        }
        Recording { samples: track.samples, active: motion.active }
    }
}
