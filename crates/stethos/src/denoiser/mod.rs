//! Denoisers as users handle them: in files, on files, and in front of a detector.

#[cfg(feature = "networks")]
mod material;
#[cfg(feature = "networks")]
mod training;

use std::path::Path;

use serde::{Deserialize, Serialize};
use stethos_audio::{Channel, Reader, Resampler, Warning, WavEncoding, WavWriter};
use stethos_denoise::Gain;
#[cfg(feature = "networks")]
use stethos_denoise::deep_xi::{DeepXi, Size};
#[cfg(feature = "networks")]
pub use training::DenoiserBuilder;

use crate::model_file::container;
use crate::{Device, Error, Result, State};

const KIND: &str = "denoiser";
/// Samples handed to the denoiser at a time. A network is quickest on long runs.
const PIECE: usize = 1 << 17;

/// Takes noise out of sound, alone or in front of a detector. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Denoiser(stethos_denoise::Denoiser);

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    gain: String,
    network: Option<NetworkHeader>,
}

#[derive(Serialize, Deserialize)]
struct NetworkHeader {
    sample_rate: u32,
    blocks: usize,
    channels: usize,
    causal: bool,
}

impl Denoiser {
    /// The denoiser that needs no training. It takes every steady sound for noise, the machine's too.
    pub fn classical() -> Self {
        Self(stethos_denoise::Denoiser::classical())
    }

    /// Starts the settings for training a Deep Xi network.
    #[cfg(feature = "networks")]
    pub fn builder() -> DenoiserBuilder {
        DenoiserBuilder::default()
    }

    /// Replaces the default gain, MMSE-LSA.
    #[must_use]
    pub fn with_gain(self, gain: Gain) -> Self {
        Self(self.0.with_gain(gain))
    }

    /// The same denoiser, with its network on another device. A loaded one is on the CPU.
    pub fn on(&self, device: Device) -> Result<Self> {
        device.check()?;
        #[cfg(feature = "networks")]
        if self.0.network().is_some_and(|network| network.device() == device.for_networks()) {
            return Ok(self.clone());
        }
        Self::restore(self.header(), &self.state()?.on(device))
    }

    /// Writes the denoiser to one file. If that fails, an existing file stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        container::write(path.as_ref(), KIND, &self.header(), &self.state()?)
    }

    /// Reads what [`Denoiser::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        container::read(path.as_ref(), KIND, |header, state| Self::restore(header, &state))
    }

    /// The rate that a trained denoiser works at. The classical one works at any.
    pub fn sample_rate(&self) -> Option<u32> {
        self.header().network.map(|network| network.sample_rate)
    }

    /// Denoises samples in memory.
    pub fn apply(&self, samples: &[f32], sample_rate: u32) -> Result<Vec<f32>> {
        Ok(self.0.apply(samples, sample_rate)?)
    }

    /// Denoises one channel of a file into a WAV file of the same rate and length, in constant memory.
    ///
    /// A file of another rate is resampled to the denoiser's and back, so what lies above half the
    /// denoiser's rate is lost. Gives the file's rate, and its faults that did not stop the reading.
    pub fn apply_file(&self, input: &Path, output: &Path, channel: Channel) -> Result<(u32, Vec<Warning>)> {
        let mut reader = Reader::open(input, channel, None)?;
        let (own_rate, rate) = (reader.rate(), self.sample_rate().unwrap_or(reader.rate()));
        let (mut down, mut up) = (Resampler::new(own_rate, rate)?, Resampler::new(rate, own_rate)?);
        let mut writer = WavWriter::create(output, own_rate, WavEncoding::Float32)?;
        let (mut lowered, mut raised, mut read, mut written) = (Vec::new(), Vec::new(), 0, 0);
        let mut write = |samples: &[f32]| {
            raised.clear();
            up.push(samples, &mut raised)?;
            written += raised.len();
            Ok(writer.write(&raised)?)
        };
        let feed = |sink: &mut dyn FnMut(&[f32]) -> Result<()>| {
            while let Some(samples) = reader.next_piece()? {
                read += samples.len();
                down.push(samples, &mut lowered)?;
                sink(&lowered)?;
                lowered.clear();
            }
            down.finish(&mut lowered)?;
            sink(&lowered)
        };
        self.filter(rate, feed, &mut write).map_err(|error| error.in_file(input))?;
        raised.clear();
        up.finish(&mut raised)?;
        // Two roundings of the length may differ from none.
        raised.resize(read.saturating_sub(written), 0.0);
        writer.write(&raised)?;
        writer.finish()?;
        Ok((own_rate, reader.warnings().to_vec()))
    }

    pub(crate) fn stream(&self, sample_rate: u32) -> Result<stethos_denoise::Stream> {
        Ok(self.0.stream(sample_rate)?)
    }

    /// Denoises what `feed` hands to its argument, and passes that on.
    pub(crate) fn filter<T>(
        &self,
        sample_rate: u32,
        feed: impl FnOnce(&mut dyn FnMut(&[f32]) -> Result<()>) -> Result<T>,
        mut on_samples: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<T> {
        let (mut stream, mut input, mut output) = (self.stream(sample_rate)?, Vec::new(), Vec::new());
        let result = feed(&mut |samples| {
            input.extend_from_slice(samples);
            if input.len() >= PIECE {
                stream.push(&input, &mut output)?;
                on_samples(&output)?;
                input.clear();
                output.clear();
            }
            Ok(())
        })?;
        stream.push(&input, &mut output)?;
        stream.finish(&mut output)?;
        on_samples(&output)?;
        Ok(result)
    }

    pub(crate) fn checksum(&self) -> Result<String> {
        let header = serde_json::to_value(self.header()).map_err(Error::damaged)?;
        Ok(container::checksum(crate::FORMAT_VERSION, &header, &self.state()?))
    }

    pub(crate) fn header(&self) -> Header {
        #[cfg(not(feature = "networks"))]
        let network = None;
        #[cfg(feature = "networks")]
        let network = self.0.network().map(|network| {
            let Size { blocks, channels, causal } = network.size();
            NetworkHeader { sample_rate: network.sample_rate(), blocks, channels, causal }
        });
        Header { gain: self.0.gain().name().to_owned(), network }
    }

    pub(crate) fn state(&self) -> Result<State> {
        #[cfg(feature = "networks")]
        if let Some(network) = self.0.network() {
            return Ok(State::default()
                .with_f32s("statistics", network.statistics())
                .with_f32s("weights", network.weights()?));
        }
        Ok(State::default())
    }

    pub(crate) fn restore(header: Header, state: &State) -> Result<Self> {
        let gain = Gain::from_name(&header.gain).ok_or_else(|| Error::damaged("its gain is unknown"))?;
        Ok(header
            .network
            .map_or(Ok(Self::classical()), |network| Self::restore_network(&network, state))?
            .with_gain(gain))
    }

    #[cfg(feature = "networks")]
    fn restore_network(
        &NetworkHeader { sample_rate, blocks, channels, causal }: &NetworkHeader,
        state: &State,
    ) -> Result<Self> {
        let size = Size { blocks, channels, causal };
        let network = DeepXi::from_parts(size, sample_rate, state.f32s("statistics")?, state.f32s("weights")?)?;
        Ok(Self(network.on(state.device().for_networks())?.into()))
    }

    #[cfg(not(feature = "networks"))]
    fn restore_network(_: &NetworkHeader, _: &State) -> Result<Self> {
        Err(Error::damaged("it holds a network, which needs the feature `networks`"))
    }
}

impl std::fmt::Display for Denoiser {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Header { gain, network } = self.header();
        let Some(NetworkHeader { sample_rate, blocks, channels, causal }) = network else {
            return write!(formatter, "classical, {gain}");
        };
        let kind = if causal { "causal" } else { "non-causal" };
        write!(formatter, "{kind} Deep Xi, {blocks} blocks of {channels} channels, {sample_rate} Hz, {gain}")
    }
}
