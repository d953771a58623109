use serde::{Deserialize, Serialize, Serializer};
use stethos_outliers::FalseAlarmRate;

use crate::{Channel, Device, Error, Result};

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

/// The plain values that shape a model. `None` stands for the default.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Settings {
    /// A benchmark records its seeds apart from the settings that they share.
    #[serde(skip)]
    pub(crate) seed: u64,
    pub(crate) epochs: Option<usize>,
    pub(crate) learning_rate: Option<f32>,
    pub(crate) epsilon: Option<f64>,
    pub(crate) false_alarm_rate: Option<f64>,
    pub(crate) threshold: Option<ThresholdRule>,
    pub(crate) sample_rate: Option<u32>,
    pub(crate) bands: Option<usize>,
    #[serde(serialize_with = "channel_as_typed")]
    pub(crate) channel: Channel,
    pub(crate) per_section: Option<bool>,
    pub(crate) device: Device,
}

fn channel_as_typed<S: Serializer>(channel: &Channel, serializer: S) -> Result<S::Ok, S::Error> {
    match channel {
        Channel::Index(index) => index.saturating_add(1).serialize(serializer),
        Channel::Mean => "mean".serialize(serializer),
    }
}

impl Settings {
    /// Refuses bad settings before any clip is read.
    pub(crate) fn check(&self) -> Result<FalseAlarmRate> {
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
        self.device.check()?;
        Ok(FalseAlarmRate::new(self.false_alarm_rate.unwrap_or(match self.threshold.unwrap_or_default() {
            ThresholdRule::Calibrated => FalseAlarmRate::default().get(),
            ThresholdRule::Gamma => 0.1,
        }))?)
    }
}
