//! Fitting: survey the clips, read them into features, then train and calibrate.

mod calibrate;
pub(crate) mod folds;
mod read;
mod survey;
mod update;

use std::borrow::Borrow;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use stethos_outliers::FalseAlarmRate;
pub(crate) use survey::survey;

use crate::event::Listener;
use crate::excerpt::Cutter;
use crate::{
    AnyMethod, Channel, Clip, Denoiser, Detector, Error, Event, FrontEnd, IntoMethod, Labels, Result, Scope, Training,
    methods,
};

/// How the threshold is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThresholdRule {
    /// From the scores of healthy clips that the model has not seen. The default rate is 1%.
    #[default]
    Calibrated,
    /// The papers' rule: a quantile of a gamma distribution fitted to the training clips' scores,
    /// by default the 90th percentile. No clip is held out, so it flags more healthy sound than that.
    Gamma,
}

/// The settings of a [`Detector`]. Mistakes in them are reported by [`DetectorBuilder::fit`].
#[derive(Debug, Default)]
#[must_use]
pub struct DetectorBuilder {
    method: Option<Result<AnyMethod>>,
    seed: u64,
    epochs: Option<usize>,
    learning_rate: Option<f32>,
    epsilon: Option<f64>,
    false_alarm_rate: Option<f64>,
    rule: ThresholdRule,
    sample_rate: Option<u32>,
    bands: Option<usize>,
    channel: Channel,
    per_section: bool,
    denoiser: Option<Denoiser>,
    listener: Listener,
}

impl DetectorBuilder {
    /// A method, or a built-in one's name, such as `"autoencoder"` or `"autoencoder+activity-gmm"`.
    pub fn method(self, method: impl IntoMethod) -> Self {
        Self { method: Some(method.into_method()), ..self }
    }

    /// The same clips and seed give the same model, in any order and on any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Passes over the clips, for a method that trains a network.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs: Some(epochs), ..self }
    }

    /// Adam's step size, for a method that trains a network.
    pub fn learning_rate(self, learning_rate: f32) -> Self {
        Self { learning_rate: Some(learning_rate), ..self }
    }

    /// The ε that the method `activity` has in an ensemble. Its paper uses 1000.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: Some(epsilon), ..self }
    }

    /// The share of healthy clips that may be flagged, as a fraction.
    pub fn false_alarm_rate(self, rate: f64) -> Self {
        Self { false_alarm_rate: Some(rate), ..self }
    }

    /// How the threshold is set.
    pub fn threshold(self, rule: ThresholdRule) -> Self {
        Self { rule, ..self }
    }

    /// The rate to listen at. The default is 16 kHz, or that of the clips if most are below it.
    pub fn sample_rate(self, rate: u32) -> Self {
        Self { sample_rate: Some(rate), ..self }
    }

    /// The number of mel bands. The default is 128.
    pub fn bands(self, bands: usize) -> Self {
        Self { bands: Some(bands), ..self }
    }

    /// The channel to listen to. The default is the first.
    pub fn channel(self, channel: Channel) -> Self {
        Self { channel, ..self }
    }

    /// Denoises all sound first, in training and in scoring. The model keeps the denoiser.
    pub fn denoiser(self, denoiser: Denoiser) -> Self {
        Self { denoiser: Some(denoiser), ..self }
    }

    /// Fits a model and a threshold for each [section](Clip::section).
    pub fn per_section(self, per_section: bool) -> Self {
        Self { per_section, ..self }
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
        let rate = self.check()?;
        let clips: Vec<Clip> = healthy.into_iter().map(|clip| clip.borrow().clone()).collect();
        let needs = method.needs();
        if needs.activity >= Labels::Fit && !clips.is_empty() && clips.iter().all(|clip| clip.activity().is_none()) {
            return Err(Error::MissingActivity { method: method.name() });
        }

        let (settings, window) = survey(&clips, self.sample_rate, self.bands);
        let window = window.max(needs.frames).max(2);
        let training = Training {
            epochs: self.epochs,
            learning_rate: self.learning_rate,
            epsilon: self.epsilon,
            ..Training::new(
                FrontEnd::new(settings, self.channel)?.with_denoiser(self.denoiser)?,
                self.seed,
                self.listener,
            )
        };
        let needs = crate::Needs { sections: needs.sections || self.per_section, ..needs };
        let cutter = Cutter { front_end: &training.front_end, needs, window, hop: window };
        let scopes = read::read(&clips, &method, cutter, self.per_section, &training)?;
        if scopes.is_empty() {
            return Err(Error::NoClips);
        }
        let fit = |(scope, recordings): (Scope, Vec<_>)| {
            let training = if scope.running_only { training.quiet() } else { training.clone() };
            let model = calibrate::fit(&method, &recordings, self.rule, rate, &training)
                .map_err(|error| error.in_scope(&scope))?;
            Ok((scope, model))
        };
        let models = scopes.into_iter().map(fit).collect::<Result<_>>()?;
        Ok(Detector { front_end: training.front_end, method, window, seed: self.seed, models })
    }

    /// Refuses bad settings before any clip is read.
    fn check(&self) -> Result<FalseAlarmRate> {
        let rules = [
            ("number of epochs", "at least 1", self.epochs.is_none_or(|epochs| epochs > 0)),
            ("learning rate", "a number above 0", self.learning_rate.is_none_or(|rate| rate > 0.0 && rate.is_finite())),
            (
                "epsilon",
                "a number of 0 or more",
                self.epsilon.is_none_or(|epsilon| epsilon >= 0.0 && epsilon.is_finite()),
            ),
        ];
        if let Some(&(setting, expected, _)) = rules.iter().find(|(.., holds)| !holds) {
            return Err(Error::InvalidSetting { setting, expected });
        }
        Ok(FalseAlarmRate::new(self.false_alarm_rate.unwrap_or(match self.rule {
            ThresholdRule::Calibrated => FalseAlarmRate::default().get(),
            ThresholdRule::Gamma => 0.1,
        }))?)
    }
}
