use std::str::FromStr;

use serde::Serialize;

use crate::{Error, Result};

/// Where networks are trained and run. A model is the same file on each, and all other work stays on the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Device {
    /// The tuned layers, on the current rayon pool.
    #[default]
    Cpu,
    /// The first NVIDIA GPU. It needs the feature `cuda`.
    Cuda,
    /// The code that a GPU runs, but on the CPU. It is slow, and serves to check that code.
    #[doc(hidden)]
    PlainCpu,
}

impl Device {
    /// Fails if this build or this machine lacks the device.
    pub fn check(self) -> Result<()> {
        #[cfg(feature = "networks")]
        return Ok(self.for_networks().check()?);
        #[cfg(not(feature = "networks"))]
        match self {
            Self::Cpu => Ok(()),
            _ => Err(Error::InvalidSetting { setting: "device", expected: "the CPU, in a build without networks" }),
        }
    }

    #[cfg(feature = "networks")]
    pub(crate) fn for_networks(self) -> stethos_nn::Device {
        match self {
            Self::Cpu => stethos_nn::Device::Cpu,
            Self::Cuda => stethos_nn::Device::Cuda,
            Self::PlainCpu => stethos_nn::Device::PlainCpu,
        }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda),
            _ => Err(Error::InvalidSetting { setting: "device", expected: "cpu or cuda" }),
        }
    }
}
