//! The settings that `fit` and `bench` share.

use std::path::PathBuf;

use anyhow::Result;
use stethos::outliers::FalseAlarmRate;
use stethos::{AnyMethod, Detector, DetectorBuilder, Registry, ThresholdRule};

use crate::console::Console;
use crate::device::DeviceChoice;
use crate::inputs::{ChannelChoice, GainChoice, count, positive};

pub(crate) const METHODS: &str = "\
Methods:
  profile                  Pooled views of the spectrum: quick, and says why (--activity is optional)
  autoencoder              The DCASE baseline
  autoencoder-mahalanobis  The DCASE baseline since 2023
  autoencoder-active       The same, on the time when the machine runs (--activity to fit and score)
  activity                 How badly a network tells when the machine runs (--activity to fit and score)
  activity-gmm             A Gaussian mixture on that network's embeddings (--activity to fit)
  activity-autoencoder     An autoencoder on those embeddings (--activity to fit)
  mobilenet-baseline       A classifier of sections: several units of one machine
  mobilenet                The same, with mixed sections as extra classes
  mobilenet-embedding      Distance in that classifier's embedding
  A+B                      The sum of any methods' standardised scores";

#[derive(Debug, Default, clap::Args)]
#[command(mut_arg("gain", |gain| gain.requires("denoiser")))]
pub(crate) struct FitOptions {
    /// The share of healthy clips that may be flagged [default: 0.01, or 0.1 with gamma]
    #[arg(long, value_name = "P", value_parser = parse_rate)]
    false_alarm_rate: Option<f64>,
    /// How the threshold is set [default: calibrated]
    #[arg(long, value_name = "RULE")]
    threshold: Option<Rule>,
    /// Passes over the clips [default: the method's own]
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Networks")]
    epochs: Option<usize>,
    /// Adam's step size [default: the method's own]
    #[arg(long, value_name = "R", value_parser = positive, help_heading = "Networks")]
    learning_rate: Option<f32>,
    /// Added to the variance of `activity` in an ensemble [default: 0.01; its paper has 1000]
    #[arg(long, value_name = "E", help_heading = "Networks")]
    epsilon: Option<f64>,
    /// The rate to listen at [default: 16000, or that of the clips if it is lower]
    #[arg(long, value_name = "HZ")]
    pub(crate) sample_rate: Option<u32>,
    /// Mel bands [default: 128]
    #[arg(long, value_name = "N", value_parser = count)]
    bands: Option<usize>,
    #[command(flatten)]
    pub(crate) channel: ChannelChoice,
    /// Denoise all sound first, and keep the denoiser in the model
    #[arg(long, value_name = "FILE|classical")]
    pub(crate) denoiser: Option<PathBuf>,
    #[command(flatten)]
    gain: GainChoice,
    #[command(flatten)]
    device: DeviceChoice,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Rule {
    /// From healthy clips that the model has not seen
    Calibrated,
    /// The papers' rule, from the training clips; it flags more healthy sound than it says
    Gamma,
}

pub(crate) fn parse_method(name: &str) -> stethos::Result<AnyMethod> {
    Registry::default().method(name)
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().and_then(|rate| FalseAlarmRate::new(rate).ok());
    rate.map(FalseAlarmRate::get).ok_or("expected a fraction between 0 and 1, such as 0.01")
}

/// Applies a setting if it was given.
fn set<T>(
    builder: DetectorBuilder,
    value: Option<T>,
    setter: fn(DetectorBuilder, T) -> DetectorBuilder,
) -> DetectorBuilder {
    value.into_iter().fold(builder, setter)
}

impl FitOptions {
    pub(crate) fn sets_training(&self) -> bool {
        self.epochs.is_some() || self.learning_rate.is_some()
    }

    pub(crate) fn builder(&self, console: &Console) -> Result<DetectorBuilder> {
        let rule = self.threshold.map(|rule| match rule {
            Rule::Calibrated => ThresholdRule::Calibrated,
            Rule::Gamma => ThresholdRule::Gamma,
        });
        let mut builder = Detector::builder().channel(self.channel.channel).device(self.device.device);
        builder = set(builder, rule, DetectorBuilder::threshold);
        builder = set(builder, self.false_alarm_rate, DetectorBuilder::false_alarm_rate);
        builder = set(builder, self.epochs, DetectorBuilder::epochs);
        builder = set(builder, self.learning_rate, DetectorBuilder::learning_rate);
        builder = set(builder, self.epsilon, DetectorBuilder::epsilon);
        builder = set(builder, self.sample_rate, DetectorBuilder::sample_rate);
        builder = set(builder, self.bands, DetectorBuilder::bands);
        let denoiser = self.denoiser.as_deref().map(|name| self.gain.denoiser(name)).transpose()?;
        Ok(set(builder, denoiser, DetectorBuilder::denoiser).skip_unusable(true).on_event(console.listener()))
    }
}
