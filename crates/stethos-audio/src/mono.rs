//! From the channels of a recording to one signal at the wanted rate.

use crate::{Error, Origin, Resampler, Result};

/// Which part of a recording to listen to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    /// One channel, counted from 0.
    Index(usize),
    /// The mean of all channels.
    Mean,
}

impl Default for Channel {
    /// The first channel.
    fn default() -> Self {
        Self::Index(0)
    }
}

#[derive(Debug)]
pub(crate) struct MonoConverter {
    origin: Origin,
    channel: Channel,
    resampler: Resampler,
    /// For each channel, whether it has had a sample other than zero.
    live: Vec<bool>,
    mean: Vec<f32>,
}

impl MonoConverter {
    pub(crate) fn new(origin: Origin, channel: Channel, channels: usize, resampler: Resampler) -> Result<Self> {
        if let Channel::Index(channel) = channel
            && channel >= channels
        {
            return Err(Error::NoSuchChannel { origin, channel, channels });
        }
        Ok(Self { origin, channel, resampler, live: vec![false; channels], mean: Vec::new() })
    }

    /// Converts a piece, given as one equally long slice for each channel.
    pub(crate) fn push(&mut self, planes: &[impl AsRef<[f32]>], output: &mut Vec<f32>) -> Result<()> {
        for (live, plane) in self.live.iter_mut().zip(planes) {
            *live = *live || plane.as_ref().iter().any(|&sample| sample != 0.0);
        }
        let mono = match self.channel {
            Channel::Index(index) => planes[index].as_ref(),
            Channel::Mean => {
                average(planes, &mut self.mean);
                &self.mean
            }
        };
        self.resampler.push(mono, output)
    }

    pub(crate) fn finish(&mut self, output: &mut Vec<f32>) -> Result<()> {
        if let Channel::Index(channel) = self.channel
            && !self.live[channel]
            && let Some(live) = self.live.iter().position(|&live| live)
        {
            return Err(Error::DeadChannel { origin: self.origin.clone(), channel, live });
        }
        self.resampler.finish(output)
    }
}

fn average(planes: &[impl AsRef<[f32]>], mean: &mut Vec<f32>) {
    mean.clear();
    mean.extend_from_slice(planes[0].as_ref());
    for plane in &planes[1..] {
        for (sum, sample) in mean.iter_mut().zip(plane.as_ref()) {
            *sum += sample;
        }
    }
    for sum in mean {
        *sum /= planes.len() as f32;
    }
}
