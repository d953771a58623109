//! The Deep Xi ResNet of Nicolson and Paliwal (version 1.1), which estimates each bin's a priori SNR.

mod mapping;
mod signal;
mod training;

use std::sync::Arc;

pub use signal::Signal;
use stethos_nn::{Architecture, Builder, Device, Frozen, Network, Padding, Stream};
pub use training::{RECIPE, Training};

use self::mapping::Mapping;
use crate::analysis::stft;
use crate::{Error, Result, Snr};

const MAX_BLOCKS: usize = 256;
const MAX_CHANNELS: usize = 1024;
/// Dilations run 1, 2, 4, 8, 16 and then start again.
const DILATIONS: usize = 5;

/// The shape of the network. The default is the published causal one, of 1.9 million weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Residual blocks, from 1 to 256.
    pub blocks: usize,
    /// Channels between blocks: a multiple of 64, up to 1,024. A block narrows them to a quarter.
    pub channels: usize,
    /// Whether it sees only the past, as live use needs.
    pub causal: bool,
}

impl Default for Size {
    fn default() -> Self {
        Self { blocks: 40, channels: 256, causal: true }
    }
}

impl Size {
    /// The layers, for spectra of `bins` magnitudes. They give the logit of the mapped SNR.
    pub fn architecture(self, bins: usize) -> Result<Architecture> {
        if !(1..=MAX_BLOCKS).contains(&self.blocks)
            || !(1..=MAX_CHANNELS).contains(&self.channels)
            || !self.channels.is_multiple_of(64)
        {
            return Err(Error::Invalid("the network needs 1 to 256 blocks, and 64 to 1,024 channels in steps of 64"));
        }
        let (narrow, padding) = (self.channels / 4, if self.causal { Padding::Causal } else { Padding::Centred });
        let block = |layers: Builder, index: usize| {
            layers.residual(|branch| {
                let narrowed = branch.relu_layer_norm().dense(narrow).bias();
                let filtered = narrowed.relu_layer_norm().time_conv(narrow, 1 << (index % DILATIONS), padding).bias();
                filtered.relu_layer_norm().dense(self.channels).bias()
            })
        };
        let stem = Architecture::for_sequences(bins).dense(self.channels).bias().scaled_layer_norm().relu();
        Ok((0..self.blocks).fold(stem, block).dense(bins).bias().build()?)
    }
}

/// A trained network. Convert it into a [`Denoiser`](crate::Denoiser) to use it.
#[derive(Debug)]
pub struct DeepXi {
    size: Size,
    sample_rate: u32,
    mapping: Mapping,
    network: Network,
    frozen: Arc<Frozen>,
}

impl DeepXi {
    /// Restores a network from its [`size`](Self::size), [`sample_rate`](Self::sample_rate),
    /// [`statistics`](Self::statistics) and [`weights`](Self::weights).
    pub fn from_parts(size: Size, sample_rate: u32, statistics: &[f32], weights: &[f32]) -> Result<Self> {
        let bins = stft(sample_rate)?.settings().bins();
        Self::new(
            size,
            sample_rate,
            Mapping::new(statistics, bins)?,
            Network::from_values(size.architecture(bins)?, weights)?,
        )
    }

    /// Moves the network to another device.
    pub fn on(self, device: Device) -> Result<Self> {
        if device == self.device() {
            return Ok(self);
        }
        Self::new(self.size, self.sample_rate, self.mapping, self.network.on(device))
    }

    /// Where the network runs.
    pub fn device(&self) -> Device {
        self.network.device()
    }

    /// The shape of the network.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The only rate at which it works.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// For each bin, the mean and the deviation of the training mixtures' SNR in dB.
    pub fn statistics(&self) -> &[f32] {
        self.mapping.statistics()
    }

    /// What the network has learned.
    pub fn weights(&self) -> Result<Vec<f32>> {
        Ok(self.network.to_values()?)
    }

    fn new(size: Size, sample_rate: u32, mapping: Mapping, network: Network) -> Result<Self> {
        Ok(Self { size, sample_rate, mapping, frozen: network.freeze()?.into(), network })
    }
}

/// The network at work on one signal.
#[derive(Debug)]
pub(crate) struct Estimator {
    network: Arc<DeepXi>,
    stream: Stream,
    magnitudes: Vec<f32>,
    logits: Vec<f32>,
}

impl Estimator {
    pub(crate) fn new(network: Arc<DeepXi>, sample_rate: u32) -> Result<Self> {
        if sample_rate != network.sample_rate {
            return Err(Error::WrongRate { trained: network.sample_rate, asked: sample_rate });
        }
        Ok(Self { stream: Stream::new(network.frozen.clone())?, network, magnitudes: Vec::new(), logits: Vec::new() })
    }

    pub(crate) fn push(
        &mut self,
        powers: impl Iterator<Item = f32>,
        ends: bool,
        estimates: &mut Vec<Snr>,
    ) -> Result<()> {
        self.magnitudes.clear();
        self.magnitudes.extend(powers.map(f32::sqrt));
        self.logits.clear();
        self.stream.push(&self.magnitudes, &mut self.logits)?;
        if ends {
            self.stream.finish(&mut self.logits)?;
        }
        self.network.mapping.extend_estimates(&self.logits, estimates);
        Ok(())
    }
}
