use std::ops::ControlFlow;
use std::path::PathBuf;

use stethos_audio::{Channel, NoiseBank};
use stethos_denoise::deep_xi::{Size, Training};

use super::material::{Material, Role};
use crate::event::Listener;
use crate::fit::survey;
use crate::model_file::checkpoint;
use crate::{Clip, Denoiser, Device, Error, Event, FrontEnd, Result};

/// The settings for training a Deep Xi network.
#[derive(Debug, Default)]
#[must_use]
pub struct DenoiserBuilder {
    training: Training,
    sample_rate: Option<u32>,
    channel: Channel,
    device: Device,
    checkpoint: Option<PathBuf>,
    listener: Listener,
}

impl DenoiserBuilder {
    /// The network's size, the epochs, the learning rate and the seed.
    pub fn training(self, training: Training) -> Self {
        Self { training, ..self }
    }

    /// The only rate at which the denoiser will work. The default is that of a detector.
    pub fn sample_rate(self, rate: u32) -> Self {
        Self { sample_rate: Some(rate), ..self }
    }

    /// The channel to learn from. The default is the first.
    pub fn channel(self, channel: Channel) -> Self {
        Self { channel, ..self }
    }

    /// Where the network is trained, and where the new denoiser runs it.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// As [`DetectorBuilder::checkpoint`](crate::DetectorBuilder::checkpoint).
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// As [`DetectorBuilder::skip_unusable`](crate::DetectorBuilder::skip_unusable).
    pub fn skip_unusable(self, skip_unusable: bool) -> Self {
        Self { listener: self.listener.skipping(skip_unusable), ..self }
    }

    /// Hears of progress and notices, and can cancel the training.
    pub fn on_event(self, callback: impl Fn(Event) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { listener: self.listener.calling(callback), ..self }
    }

    /// Learns from clean recordings of the machine, and from recordings of the noise alone.
    pub fn fit(self, clean: &[Clip], noise: &[Clip]) -> Result<Denoiser> {
        self.learn(&[(clean, Role::Signal), (noise, Role::Noise)])
    }

    /// Learns from noisy clips whose [activity](Clip::with_activity) is known: what is heard while
    /// the machine runs is the signal, and the rest is the noise.
    pub fn fit_by_activity(self, clips: &[Clip]) -> Result<Denoiser> {
        self.learn(&[(clips, Role::ByActivity)])
    }

    fn learn(self, groups: &[(&[Clip], Role)]) -> Result<Denoiser> {
        self.device.check()?;
        let (settings, _) = survey(groups[0].0, self.sample_rate, None);
        Size::architecture(self.training.size, 1)?;
        let material = Material::new(FrontEnd::new(settings, self.channel)?, self.training.seed);
        for &(clips, role) in groups {
            self.listener.read(clips, |clip| Ok(((), material.add(clip, role)?)))?;
        }
        let (signals, noise) = material.into_samples();
        for (what, kept) in [("signal", signals.thinned_to()), ("noise", noise.thinned_to())] {
            if let Some(kept) = kept {
                let minutes = kept / settings.sample_rate as usize / 60;
                self.listener
                    .notice(format_args!("to bound the memory, a random {minutes} minutes of the {what} are used"))?;
            }
        }
        let noise: Vec<_> = noise.into_pieces().map(|piece| ("noise", piece)).collect();
        if noise.is_empty() {
            return Err(Error::NoNoise);
        }
        let (signals, noise): (Vec<_>, _) = (signals.into_pieces().collect(), NoiseBank::new(noise)?);
        let checkpoints = checkpoint::open(self.checkpoint.as_deref(), &self.listener)?;
        let (device, watch) = (self.device.for_networks(), |progress| self.listener.watch(progress));
        let network = self.training.fit_on(device, checkpoints, &signals, &noise, settings.sample_rate, watch);
        Ok(super::Denoiser(network?.into()))
    }
}
