use std::fmt;

use crate::error::{Error, Result, in_range};

/// The share of healthy scores that a threshold may flag: above 0 and below 1. The default is 0.01.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct FalseAlarmRate(f64);

impl FalseAlarmRate {
    /// Checks a rate given as a fraction.
    pub fn new(rate: f64) -> Result<Self> {
        let is_fraction = |rate| rate > 0.0 && rate < 1.0;
        in_range("false-alarm rate", rate, "above 0 and below 1", is_fraction).map(Self)
    }

    /// The rate as a fraction.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Default for FalseAlarmRate {
    fn default() -> Self {
        Self(0.01)
    }
}

impl TryFrom<f64> for FalseAlarmRate {
    type Error = Error;

    fn try_from(rate: f64) -> Result<Self> {
        Self::new(rate)
    }
}

impl fmt::Display for FalseAlarmRate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
