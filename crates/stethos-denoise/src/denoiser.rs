use stethos_features::InverseStftStream;

use crate::analysis::{Analysis, Estimator, stft};
use crate::classical::Classical;
#[cfg(feature = "network")]
use crate::deep_xi::DeepXi;
use crate::{Gain, Result};

/// An estimator of signal-to-noise ratios, and the gain that acts on them. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Denoiser {
    source: Source,
    gain: Gain,
}

#[derive(Clone, Debug)]
enum Source {
    Classical,
    Given(std::sync::Arc<[f32]>),
    #[cfg(feature = "network")]
    Network(std::sync::Arc<DeepXi>),
}

#[cfg(feature = "network")]
impl From<DeepXi> for Denoiser {
    fn from(network: DeepXi) -> Self {
        Self { source: Source::Network(network.into()), gain: Gain::default() }
    }
}

impl Denoiser {
    /// Tracks the noise as it goes, at any sample rate. It takes every steady sound for noise.
    pub fn classical() -> Self {
        Self { source: Source::Classical, gain: Gain::default() }
    }

    /// Replays another program's estimate of ξ for one clip: ratios of power, frames × bins.
    pub fn from_estimate(priors: &[f32]) -> Self {
        Self { source: Source::Given(priors.into()), gain: Gain::default() }
    }

    /// Replaces the default gain, MMSE-LSA.
    #[must_use]
    pub fn with_gain(self, gain: Gain) -> Self {
        Self { gain, ..self }
    }

    /// The gain in use.
    pub fn gain(&self) -> Gain {
        self.gain
    }

    /// The network, if the estimate comes from one.
    #[cfg(feature = "network")]
    pub fn network(&self) -> Option<&DeepXi> {
        if let Source::Network(network) = &self.source { Some(network) } else { None }
    }

    /// Denoises a whole clip.
    pub fn apply(&self, samples: &[f32], sample_rate: u32) -> Result<Vec<f32>> {
        let (mut stream, mut output) = (self.stream(sample_rate)?, Vec::with_capacity(samples.len()));
        stream.push(samples, &mut output)?;
        stream.finish(&mut output)?;
        Ok(output)
    }

    /// Starts to denoise a stream of samples.
    pub fn stream(&self, sample_rate: u32) -> Result<Stream> {
        let inverse = stft(sample_rate)?.inverse_stream()?;
        Ok(Stream { analysis: self.analysis(sample_rate)?, inverse, gain: self.gain, owed: 0 })
    }

    /// The noise's power in each frame and bin, by DeepMMSE's rule. `smoothing` is the weight of the
    /// frame before; its authors use 0 and 0.8.
    pub fn track_noise(&self, samples: &[f32], sample_rate: u32, smoothing: f32) -> Result<Vec<Vec<f32>>> {
        let mut frames: Vec<Vec<f32>> = Vec::new();
        self.analysis(sample_rate)?.push(samples, true, |spectrum, estimates| {
            let mut noise: Vec<f32> =
                spectrum.iter().zip(estimates).map(|(bin, snr)| snr.noise_power(bin.norm_sqr())).collect();
            for (power, before) in noise.iter_mut().zip(frames.last().into_iter().flatten()) {
                *power += smoothing * (before - *power);
            }
            frames.push(noise);
            Ok(())
        })?;
        Ok(frames)
    }

    fn analysis(&self, sample_rate: u32) -> Result<Analysis> {
        let stft = stft(sample_rate)?;
        let estimator = match &self.source {
            Source::Classical => Estimator::Classical(Classical::new(self.gain, stft.settings().bins())),
            Source::Given(priors) => Estimator::Given(Vec::from(&**priors).into_iter()),
            #[cfg(feature = "network")]
            Source::Network(network) => {
                Estimator::Network(crate::deep_xi::Estimator::new(network.clone(), sample_rate)?)
            }
        };
        Ok(Analysis::new(&stft, estimator))
    }
}

/// A [`Denoiser`] at work on one signal. The output does not depend on how the input is cut.
///
/// Output trails input by a frame with a causal network, by five at the start with the classical
/// estimator, and by half the receptive field with a non-causal network.
#[derive(Debug)]
pub struct Stream {
    analysis: Analysis,
    inverse: InverseStftStream,
    gain: Gain,
    /// Samples that came in and have not gone out.
    owed: usize,
}

impl Stream {
    /// Takes samples, and appends the denoised ones that they complete.
    pub fn push(&mut self, samples: &[f32], output: &mut Vec<f32>) -> Result<()> {
        self.owed += samples.len();
        self.advance(samples, false, output)
    }

    /// Appends the last samples, and starts a new signal.
    pub fn finish(&mut self, output: &mut Vec<f32>) -> Result<()> {
        self.advance(&[], true, output)?;
        // What is left of the last frame lies beyond the input's end.
        self.inverse.reset();
        Ok(())
    }

    fn advance(&mut self, samples: &[f32], ends: bool, output: &mut Vec<f32>) -> Result<()> {
        self.analysis.push(samples, ends, |spectrum, estimates| {
            spectrum.iter_mut().zip(estimates).for_each(|(bin, &snr)| *bin *= self.gain.at(snr));
            Ok(self.inverse.push(spectrum, |samples| {
                let due = samples.len().min(self.owed);
                output.extend_from_slice(&samples[..due]);
                self.owed -= due;
            })?)
        })
    }
}

/// The scale-invariant signal-to-distortion ratio of `estimate`, in dB (Le Roux et al., 2019).
pub fn si_sdr(estimate: &[f32], reference: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>();
    let explained = dot(estimate, reference).powi(2) / dot(reference, reference);
    10.0 * (explained / (dot(estimate, estimate) - explained).max(0.0)).log10()
}
