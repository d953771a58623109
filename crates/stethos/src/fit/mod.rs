//! Fitting: survey the clips, read them into features, then train and calibrate.

mod calibrate;
pub(crate) mod folds;
mod read;
mod settings;
mod survey;
mod update;

use std::borrow::Borrow;
use std::ops::ControlFlow;
use std::path::PathBuf;

pub(crate) use settings::Settings;
pub use settings::ThresholdRule;
pub(crate) use survey::survey;

use crate::event::Listener;
use crate::excerpt::Cutter;
use crate::{
    AnyMethod, Channel, Clip, Denoiser, Detector, Device, Error, Event, FrontEnd, IntoMethod, Labels, Result, Scope,
    Training, methods,
};

/// The settings of a [`Detector`]. Mistakes in them are reported by [`DetectorBuilder::fit`].
#[derive(Debug, Default)]
#[must_use]
pub struct DetectorBuilder {
    pub(crate) method: Option<Result<AnyMethod>>,
    pub(crate) settings: Settings,
    pub(crate) denoiser: Option<Denoiser>,
    pub(crate) listener: Listener,
    #[cfg_attr(not(feature = "networks"), expect(dead_code, reason = "only networks take long"))]
    pub(crate) checkpoint: Option<PathBuf>,
}

impl DetectorBuilder {
    /// A method, or a built-in one's name, such as `"autoencoder"` or `"autoencoder+activity-gmm"`.
    pub fn method(self, method: impl IntoMethod) -> Self {
        Self { method: Some(method.into_method()), ..self }
    }

    /// The same clips and seed give the same model, in any order and on any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { settings: Settings { seed, ..self.settings }, ..self }
    }

    /// Passes over the clips, for a method that trains a network.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { settings: Settings { epochs: Some(epochs), ..self.settings }, ..self }
    }

    /// Adam's step size, for a method that trains a network.
    pub fn learning_rate(self, learning_rate: f32) -> Self {
        Self { settings: Settings { learning_rate: Some(learning_rate), ..self.settings }, ..self }
    }

    /// The ε that the method `activity` has in an ensemble. Its paper uses 1000.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { settings: Settings { epsilon: Some(epsilon), ..self.settings }, ..self }
    }

    /// The share of healthy clips that may be flagged, as a fraction.
    pub fn false_alarm_rate(self, rate: f64) -> Self {
        Self { settings: Settings { false_alarm_rate: Some(rate), ..self.settings }, ..self }
    }

    /// How the threshold is set.
    pub fn threshold(self, rule: ThresholdRule) -> Self {
        Self { settings: Settings { threshold: Some(rule), ..self.settings }, ..self }
    }

    /// The rate to listen at. The default is 16 kHz, or that of the clips if most are below it.
    pub fn sample_rate(self, rate: u32) -> Self {
        Self { settings: Settings { sample_rate: Some(rate), ..self.settings }, ..self }
    }

    /// The number of mel bands. The default is 128.
    pub fn bands(self, bands: usize) -> Self {
        Self { settings: Settings { bands: Some(bands), ..self.settings }, ..self }
    }

    /// The channel to listen to. The default is the first.
    pub fn channel(self, channel: Channel) -> Self {
        Self { settings: Settings { channel, ..self.settings }, ..self }
    }

    /// Denoises all sound first, in training and in scoring. The model keeps the denoiser.
    pub fn denoiser(self, denoiser: Denoiser) -> Self {
        Self { denoiser: Some(denoiser), ..self }
    }

    /// Fits a model and a threshold for each [section](Clip::section).
    pub fn per_section(self, per_section: bool) -> Self {
        Self { settings: Settings { per_section: Some(per_section), ..self.settings }, ..self }
    }

    /// Where networks are trained, and where the new detector runs them.
    pub fn device(self, device: Device) -> Self {
        Self { settings: Settings { device, ..self.settings }, ..self }
    }

    /// Keeps the training of networks in a file, epoch by epoch. An interrupted fit with the same clips
    /// and settings goes on from there, to the same model; any other fit starts anew. Once the model
    /// is saved, `remove_checkpoint` deletes the file.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Goes on without the clips that cannot be used, where otherwise the first one ends the fit.
    /// Each is reported as an [`Event::Unusable`].
    pub fn skip_unusable(self, skip_unusable: bool) -> Self {
        Self { listener: self.listener.skipping(skip_unusable), ..self }
    }

    /// Hears of progress and notices, and can cancel the fit.
    pub fn on_event(self, callback: impl Fn(Event) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { listener: self.listener.calling(callback), ..self }
    }

    /// Learns from recordings of the healthy machine. Long ones are cut into windows.
    pub fn fit(mut self, healthy: impl IntoIterator<Item = impl Borrow<Clip>>) -> Result<Detector> {
        let method = self.method.take().unwrap_or_else(|| methods::DEFAULT.into_method())?;
        let (settings, rate) = (self.settings, self.settings.check()?);
        let clips: Vec<Clip> = healthy.into_iter().map(|clip| clip.borrow().clone()).collect();
        let needs = method.needs();
        if needs.activity >= Labels::Fit && !clips.is_empty() && clips.iter().all(|clip| clip.activity().is_none()) {
            return Err(Error::MissingActivity { method: method.name() });
        }

        let (front_end, window) = self.front_end(&clips)?;
        let (window, per_section) = (window.max(needs.frames).max(2), settings.per_section == Some(true));
        let training = Training {
            epochs: settings.epochs,
            learning_rate: settings.learning_rate,
            epsilon: settings.epsilon,
            device: settings.device,
            #[cfg(feature = "networks")]
            checkpoints: crate::model_file::checkpoint::open(self.checkpoint.as_deref(), &self.listener)?,
            ..Training::new(front_end, settings.seed, self.listener)
        };
        let needs = crate::Needs { sections: needs.sections || per_section, ..needs };
        let cutter = Cutter { front_end: &training.front_end, needs, window, hop: window };
        let scopes = read::read(&clips, &method, cutter, per_section, &training)?;
        if scopes.is_empty() {
            return Err(Error::NoClips);
        }
        let fit = |(scope, recordings): (Scope, Vec<_>)| {
            let training = if scope.running_only { training.quiet() } else { training.clone() };
            let model = calibrate::fit(&method, &recordings, settings.threshold.unwrap_or_default(), rate, &training)
                .map_err(|error| error.in_scope(&scope))?;
            Ok((scope, model))
        };
        let models = scopes.into_iter().map(fit).collect::<Result<_>>()?;
        Ok(Detector {
            front_end: training.front_end,
            method,
            window,
            seed: settings.seed,
            device: settings.device,
            models,
        })
    }

    /// How a detector of these clips listens, and its window in frames.
    pub(crate) fn front_end(&self, clips: &[Clip]) -> Result<(FrontEnd, usize)> {
        let Settings { sample_rate, bands, channel, device, .. } = self.settings;
        let (log_mel, window) = survey(clips, sample_rate, bands);
        let denoiser = self.denoiser.as_ref().map(|denoiser| denoiser.on(device)).transpose()?;
        Ok((FrontEnd::new(log_mel, channel)?.with_denoiser(denoiser)?, window))
    }
}
