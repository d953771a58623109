use stethos_audio::Resampler;
use stethos_features::LogMelStream;

use crate::{Error, FrontEnd, Result};

/// A [`FrontEnd`] for samples that are pushed into it. Its buffers are used again and again.
#[derive(Debug)]
pub(super) struct FrameStream {
    resampler: Resampler,
    denoiser: Option<stethos_denoise::Stream>,
    log_mel: LogMelStream,
    resampled: Vec<f32>,
    denoised: Vec<f32>,
}

impl FrameStream {
    pub(super) fn new(front_end: &FrontEnd, rate: u32) -> Result<Self> {
        let needed = front_end.settings().sample_rate;
        if rate < needed {
            return Err(Error::RateTooLow { rate, needed });
        }
        Ok(Self {
            resampler: Resampler::new(rate, needed)?,
            denoiser: front_end.denoiser().map(|denoiser| denoiser.stream(needed)).transpose()?,
            log_mel: front_end.plan().stream(),
            resampled: Vec::new(),
            denoised: Vec::new(),
        })
    }

    /// Appends the frames that `samples` complete. If the signal `ends`, a new one starts after it.
    pub(super) fn push(&mut self, samples: &[f32], ends: bool, frames: &mut Vec<f32>) -> Result<()> {
        self.resampled.clear();
        self.resampler.push(samples, &mut self.resampled)?;
        if ends {
            self.resampler.finish(&mut self.resampled)?;
        }
        let mut samples = &self.resampled;
        if let Some(denoiser) = &mut self.denoiser {
            self.denoised.clear();
            denoiser.push(samples, &mut self.denoised)?;
            if ends {
                denoiser.finish(&mut self.denoised)?;
            }
            samples = &self.denoised;
        }
        self.log_mel.push(samples, |frame| frames.extend_from_slice(frame))?;
        // A signal too short for one frame is too short for a window too.
        if ends && self.log_mel.finish(|frame| frames.extend_from_slice(frame)).is_err() {
            self.log_mel.reset();
        }
        Ok(())
    }
}
