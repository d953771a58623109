/// A clip of clean sound to train on. It is held in 16 bits, scaled to its peak, so that hours fit in memory.
#[derive(Clone, Debug)]
pub struct Signal {
    step: f32,
    samples: Vec<i16>,
}

impl Signal {
    /// `None` for silence, which has no signal-to-noise ratio.
    pub fn new(samples: &[f32]) -> Option<Self> {
        let step = samples.iter().fold(0.0, |peak: f32, sample| peak.max(sample.abs())) / f32::from(i16::MAX);
        step.is_normal()
            .then(|| Self { step, samples: samples.iter().map(|sample| (sample / step).round() as i16).collect() })
    }

    pub(super) fn samples(&self) -> Vec<f32> {
        self.samples.iter().map(|&sample| f32::from(sample) * self.step).collect()
    }
}
