//! Noise at a signal-to-noise ratio, by the rule of the MIMII data sets.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Channel, Error, Reader, Result};

/// The mean squared sample, or 0 if there is none. For several clips, pass `clips.iter().flatten()`.
pub fn mean_power<'a>(samples: impl IntoIterator<Item = &'a f32>) -> f64 {
    let (sum, count) =
        samples.into_iter().fold((0.0, 0u64), |(sum, count), &sample| (sum + f64::from(sample).powi(2), count + 1));
    sum / count.max(1) as f64
}

/// Noise clips, from which seeded stretches are drawn and scaled to a signal-to-noise ratio.
///
/// The signal's power is an argument because it should be the [`mean_power`] of all healthy clips
/// of a machine. With each clip's own power, the noise would follow its loudness and reveal faults.
#[derive(Debug, Clone)]
pub struct NoiseBank {
    clips: Vec<Vec<f32>>,
}

impl NoiseBank {
    /// Takes pairs of a name, for error messages, and samples at the rate of the signal.
    pub fn new(clips: impl IntoIterator<Item = (impl Into<String>, Vec<f32>)>) -> Result<Self> {
        let check = |name: String, samples: Vec<f32>| match mean_power(&samples) {
            0.0 => Err(Error::SilentNoise { name }),
            power if !power.is_finite() => Err(Error::NonFiniteNoise { name }),
            _ => Ok(samples),
        };
        let clips: Vec<_> =
            clips.into_iter().map(|(name, samples)| check(name.into(), samples)).collect::<Result<_>>()?;
        if clips.is_empty() { Err(Error::NoNoise) } else { Ok(Self { clips }) }
    }

    /// Reads `channel` of each file at `rate` Hz. To see the files' warnings, read them and use [`Self::new`].
    pub fn read(paths: impl IntoIterator<Item = impl AsRef<Path>>, channel: Channel, rate: u32) -> Result<Self> {
        let read =
            |path: &Path| Ok((path.display().to_string(), Reader::open(path, channel, Some(rate))?.read_to_end()?));
        Self::new(paths.into_iter().map(|path| read(path.as_ref())).collect::<Result<Vec<_>>>()?)
    }

    /// `clip` plus [`noise`](Self::noise) of its length. The sum may exceed full scale.
    pub fn mix(&self, clip: &[f32], signal_power: f64, snr_db: f64, seed: u64) -> Vec<f32> {
        let mut mixture = self.noise(clip.len(), signal_power, snr_db, seed);
        for (sum, sample) in mixture.iter_mut().zip(clip) {
            *sum += sample;
        }
        mixture
    }

    /// A random stretch of a random clip, scaled to a mean power `snr_db` below `signal_power`.
    ///
    /// A clip shorter than `length` is looped. The stretch depends on `seed` and `length` alone.
    /// The result is finite if the power that is asked for is finite and fits an `f32`.
    pub fn noise(&self, length: usize, signal_power: f64, snr_db: f64, seed: u64) -> Vec<f32> {
        let mut stretch = self.draw_stretch(length, seed);
        let gain = (signal_power / (mean_power(&stretch) * 10f64.powf(snr_db / 10.0))).sqrt();
        for sample in &mut stretch {
            *sample = (f64::from(*sample) * gain) as f32;
        }
        stretch
    }

    fn draw_stretch(&self, length: usize, seed: u64) -> Vec<f32> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let clip = &self.clips[rng.random_range(0..self.clips.len())];
        let last_start = clip.len().checked_sub(length).unwrap_or(clip.len() - 1);
        let start = rng.random_range(0..=last_start);
        let looped = clip[start..].iter().chain(clip.iter().cycle()).copied();
        // A stretch within a pause could not be scaled, so it moves on to the next sound.
        let pause = looped.clone().take_while(|&sample| sample == 0.0).count();
        looped.skip(if pause >= length { pause } else { 0 }).take(length).collect()
    }
}
