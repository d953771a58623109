use std::path::Path;

use crate::decode::Decoder;
use crate::limits::{check_channels, check_length, check_rate, check_samples};
use crate::mono::MonoConverter;
use crate::{Channel, Error, Origin, Resampler, Result, Warning};

/// A whole recording in memory, with all its channels. It is never empty, and its samples are finite.
#[derive(Debug, Clone, PartialEq)]
pub struct Audio {
    origin: Origin,
    planes: Vec<Vec<f32>>,
    rate: u32,
    warnings: Vec<Warning>,
}

impl Audio {
    /// Reads a file. Its format is told by its content.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let mut decoder = Decoder::open(path.as_ref())?;
        let origin = Origin::from(path.as_ref());
        let mut planes = vec![Vec::new(); decoder.channels()];
        while let Some(block) = decoder.next_block()? {
            check_length(&origin, (planes[0].len() + block[0].len()) * block.len())?;
            for (plane, piece) in planes.iter_mut().zip(block) {
                plane.extend_from_slice(piece);
            }
        }
        Ok(Self { origin, planes, rate: decoder.rate(), warnings: decoder.warnings().to_vec() })
    }

    /// Takes the samples of one channel at `rate` Hz.
    pub fn mono(samples: Vec<f32>, rate: u32) -> Result<Self> {
        Self::from_planes(vec![samples], rate)
    }

    /// Takes samples that alternate between `channels` channels, at `rate` Hz.
    pub fn interleaved(samples: impl AsRef<[f32]>, channels: usize, rate: u32) -> Result<Self> {
        let samples = samples.as_ref();
        check_channels(&Origin::Memory, channels)?;
        if !samples.len().is_multiple_of(channels) {
            return Err(Error::UnevenChannels { samples: samples.len(), channels });
        }
        let plane = |channel| samples.iter().skip(channel).step_by(channels).copied().collect();
        Self::from_planes((0..channels).map(plane).collect(), rate)
    }

    fn from_planes(planes: Vec<Vec<f32>>, rate: u32) -> Result<Self> {
        let origin = Origin::Memory;
        check_rate(&origin, rate)?;
        if planes[0].is_empty() {
            return Err(Error::Empty { origin });
        }
        planes.iter().try_for_each(|plane| check_samples(&origin, plane, 0, rate))?;
        Ok(Self { origin, planes, rate, warnings: Vec::new() })
    }

    /// The sample rate in Hz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.planes.len()
    }

    /// The samples of one channel, counted from 0, as they were recorded.
    pub fn channel(&self, index: usize) -> Option<&[f32]> {
        self.planes.get(index).map(Vec::as_slice)
    }

    /// The length of the recording.
    pub fn seconds(&self) -> f64 {
        self.planes[0].len() as f64 / f64::from(self.rate)
    }

    /// The faults of the file that did not keep it from being read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// One channel, or the mean of all, at `rate` Hz.
    ///
    /// A channel that is all zeros beside one with sound is an [`Error::DeadChannel`].
    pub fn to_mono(&self, channel: Channel, rate: u32) -> Result<Vec<f32>> {
        let resampler = Resampler::new(self.rate, rate)?;
        let mut converter = MonoConverter::new(self.origin.clone(), channel, self.channels(), resampler)?;
        let length = (self.seconds() * f64::from(rate)).ceil() as usize;
        check_length(&self.origin, length)?;
        let mut samples = Vec::with_capacity(length);
        converter.push(&self.planes, &mut samples)?;
        converter.finish(&mut samples)?;
        Ok(samples)
    }
}
