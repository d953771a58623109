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

/// The sum of the squared samples.
pub fn energy(samples: &[f32]) -> f64 {
    // Eight sums side by side, since each addition would otherwise wait for the one before.
    let ((chunks, rest), mut sums) = (samples.as_chunks::<8>(), [0.0; 8]);
    let square = |sample: &f32| f64::from(*sample).powi(2);
    for chunk in chunks {
        sums.iter_mut().zip(chunk).for_each(|(sum, sample)| *sum += square(sample));
    }
    sums.into_iter().chain(rest.iter().map(square)).sum()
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
        let check = |name: String, samples: Vec<f32>| match energy(&samples) {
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
        let mut mixture = clip.to_vec();
        self.stretch(clip.len(), signal_power, snr_db, seed).add_to(&mut mixture);
        mixture
    }

    /// A random stretch of a random clip, scaled to a mean power `snr_db` below `signal_power`.
    ///
    /// A clip shorter than `length` is looped. The stretch depends on `seed` and `length` alone.
    /// The result is finite if the power that is asked for is finite and fits an `f32`.
    pub fn noise(&self, length: usize, signal_power: f64, snr_db: f64, seed: u64) -> Vec<f32> {
        let mut noise = vec![0.0; length];
        self.stretch(length, signal_power, snr_db, seed).add_to(&mut noise);
        noise
    }

    /// The same [`noise`](Self::noise), to be added piece by piece.
    pub fn stretch(&self, length: usize, signal_power: f64, snr_db: f64, seed: u64) -> NoiseStretch<'_> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let clip = &self.clips[rng.random_range(0..self.clips.len())];
        let last_start = clip.len().checked_sub(length).unwrap_or(clip.len() - 1);
        let start = rng.random_range(0..=last_start);
        // A stretch within a pause could not be scaled, so it moves on to the next sound.
        let pause = clip[start..].iter().chain(clip).take_while(|&&sample| sample == 0.0).count();
        let stretch =
            NoiseStretch { clip, position: (start + if pause >= length { pause } else { 0 }) % clip.len(), gain: 0.0 };

        let (mut ahead, mut left, mut sum) = (stretch.clone(), length, 0.0);
        while left > 0 {
            let piece = ahead.advance(left);
            (left, sum) = (left - piece.len(), sum + energy(piece));
        }
        NoiseStretch { gain: (signal_power * length as f64 / (sum * 10f64.powf(snr_db / 10.0))).sqrt(), ..stretch }
    }
}

/// Scaled noise, from a place in a looped clip on.
#[derive(Debug, Clone)]
pub struct NoiseStretch<'a> {
    clip: &'a [f32],
    position: usize,
    gain: f64,
}

impl<'a> NoiseStretch<'a> {
    /// Adds the next samples of the noise.
    pub fn add_to(&mut self, mut samples: &mut [f32]) {
        while !samples.is_empty() {
            let (noise, gain) = (self.advance(samples.len()), self.gain);
            let piece = samples.split_off_mut(..noise.len()).unwrap_or_default();
            piece.iter_mut().zip(noise).for_each(|(sum, &noise)| *sum += (f64::from(noise) * gain) as f32);
        }
    }

    /// Up to `most` samples, as far as the clip's end.
    fn advance(&mut self, most: usize) -> &'a [f32] {
        let piece = &self.clip[self.position..][..most.min(self.clip.len() - self.position)];
        self.position = (self.position + piece.len()) % self.clip.len();
        piece
    }
}
