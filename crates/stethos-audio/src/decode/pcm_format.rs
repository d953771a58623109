//! How uncompressed samples are encoded.

use std::path::Path;

use symphonia::core::audio::Channels;
use symphonia::core::audio::conv::FromSample;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, well_known as codecs};
use symphonia::core::packet::Packet;

use crate::limits::{check_channels, check_rate};
use crate::{Pcm, Result};

#[derive(Debug)]
pub(crate) struct PcmFormat {
    pub(crate) rate: u32,
    pub(crate) channels: u16,
    /// The bytes of one sample of every channel.
    pub(crate) frame_bytes: u64,
    codec: AudioCodecId,
}

impl PcmFormat {
    pub(super) fn new(path: &Path, codec: AudioCodecId, sample_bytes: u16, channels: u16, rate: u32) -> Result<Self> {
        check_channels(&path.into(), channels.into())?;
        check_rate(&path.into(), rate)?;
        Ok(Self { rate, channels, frame_bytes: u64::from(sample_bytes) * u64::from(channels), codec })
    }

    /// The format of samples without a header.
    pub(crate) fn raw(path: &Path, encoding: Pcm, channels: u16, rate: u32) -> Result<Self> {
        let (codec, sample_bytes) = match encoding {
            Pcm::S16 => (codecs::CODEC_ID_PCM_S16LE, 2),
            Pcm::S24 => (codecs::CODEC_ID_PCM_S24LE, 3),
            Pcm::S32 => (codecs::CODEC_ID_PCM_S32LE, 4),
            Pcm::F32 => (codecs::CODEC_ID_PCM_F32LE, 4),
        };
        Self::new(path, codec, sample_bytes, channels, rate)
    }

    pub(crate) fn codec_parameters(&self, frames_per_packet: u64) -> AudioCodecParameters {
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(self.codec)
            .with_sample_rate(self.rate)
            .with_channels(Channels::Discrete(self.channels))
            .with_max_frames_per_packet(frames_per_packet);
        parameters
    }
}

/// Fills `planes` from a packet of one of the common WAV encodings, and gives its rate. `None` for any other.
///
/// symphonia's decoder goes sample by sample, which is a quarter to a half of the time that scoring such a file takes.
pub(super) fn split_common(codec: &AudioCodecParameters, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Option<u32> {
    let (bytes, channels) = (&*packet.data, codec.channels.as_ref()?.count());
    match codec.codec {
        codecs::CODEC_ID_PCM_S16LE => {
            split(bytes, channels, planes, |sample| f32::from_sample(i16::from_le_bytes(sample)))
        }
        codecs::CODEC_ID_PCM_S24LE => {
            split(bytes, channels, planes, |[low, middle, high]| {
                i32::from_le_bytes([0, low, middle, high]) as f32 / -(i32::MIN as f32)
            });
        }
        codecs::CODEC_ID_PCM_F32LE => split(bytes, channels, planes, f32::from_le_bytes),
        _ => return None,
    }
    codec.sample_rate
}

fn split<const BYTES: usize>(
    bytes: &[u8],
    channels: usize,
    planes: &mut Vec<Vec<f32>>,
    value: impl Fn([u8; BYTES]) -> f32,
) {
    let samples = bytes.as_chunks().0;
    planes.resize_with(channels, Vec::new);
    for (channel, plane) in planes.iter_mut().enumerate() {
        plane.clear();
        match channels {
            // Without a stride, this vectorises.
            1 => plane.extend(samples.iter().map(|&sample| value(sample))),
            _ => plane.extend(samples.chunks_exact(channels).map(|frame| value(frame[channel]))),
        }
    }
}
