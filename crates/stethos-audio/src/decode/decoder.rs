use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

use super::container::Container;
use super::guard::guarded;
use super::pcm_format::split_common;
use crate::limits::{check_channels, check_rate, check_samples};
use crate::{Error, Origin, Result, Warning};

/// Vorbis encoders misplace their time stamps by up to half a long block.
const VORBIS_SLACK_FRAMES: i128 = 1024;

/// Decodes a file block by block, and checks that no audio goes missing on the way.
pub(crate) struct Decoder {
    path: PathBuf,
    container: Container,
    codec: Box<dyn AudioDecoder>,
    rate: u32,
    channels: usize,
    /// The latest block, as one vector for each channel.
    block: Vec<Vec<f32>>,
    block_is_unread: bool,
    decoded_frames: u64,
    warnings: Vec<Warning>,
}

impl Decoder {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut warnings = Vec::new();
        let container = Container::open(path, &mut warnings)?;
        if let Some(channels) = &container.codec.channels {
            // The codec sizes its buffers by this count.
            check_channels(&path.into(), channels.count())?;
        }
        // FLAC's MD5 stays off: frame checksums, numbers and the total length find damage at less cost.
        let options = AudioDecoderOptions::default().verify(false);
        let codec = guarded(path, || symphonia::default::get_codecs().make_audio_decoder(&container.codec, &options))?;
        let mut decoder = Self {
            path: path.to_owned(),
            container,
            codec,
            rate: 0,
            channels: 0,
            block: Vec::new(),
            block_is_unread: false,
            decoded_frames: 0,
            warnings,
        };
        // Some containers state the rate and channels wrongly or not at all, so the first block decides.
        decoder.block_is_unread = decoder.decode_block()?;
        Ok(decoder)
    }

    pub(crate) fn rate(&self) -> u32 {
        self.rate
    }

    pub(crate) fn channels(&self) -> usize {
        self.channels
    }

    pub(crate) fn is_compressed(&self) -> bool {
        self.container.is_compressed()
    }

    pub(crate) fn seconds_hint(&self) -> Option<f64> {
        self.container.declared_frames.map(|frames| self.seconds(frames))
    }

    /// The true length, for which a compressed file has to be decoded.
    pub(crate) fn measure_seconds(mut self) -> Result<f64> {
        if let Some(seconds) = self.seconds_hint().filter(|_| !self.is_compressed()) {
            return Ok(seconds);
        }
        let mut frames = 0;
        while let Some(block) = self.next_block()? {
            frames += block[0].len() as u64;
        }
        Ok(self.seconds(frames))
    }

    pub(crate) fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The next samples of each channel. Must not be called again after `None` or an error.
    pub(crate) fn next_block(&mut self) -> Result<Option<&[Vec<f32>]>> {
        let found = std::mem::take(&mut self.block_is_unread) || self.decode_block()?;
        Ok(found.then_some(&self.block))
    }

    /// Fills `block` and returns `true`, or checks the end of the file and returns `false`.
    fn decode_block(&mut self) -> Result<bool> {
        while let Some(packet) = self.container.next_packet(&self.path)? {
            self.check_continuity(&packet)?;
            let rate = guarded(&self.path, || {
                if let Some(rate) = split_common(&self.container.codec, &packet, &mut self.block) {
                    return Ok(rate);
                }
                let decoded = self.codec.decode(&packet)?;
                decoded.copy_to_vecs_planar(&mut self.block);
                Ok(decoded.spec().rate())
            })?;
            if self.block.first().is_some_and(|plane| !plane.is_empty()) {
                self.accept_block(rate)?;
                if self.trim_block() {
                    return Ok(true);
                }
            }
        }
        self.check_end()?;
        Ok(false)
    }

    fn accept_block(&mut self, rate: u32) -> Result<()> {
        let origin = Origin::from(self.path.as_path());
        if self.decoded_frames == 0 {
            check_rate(&origin, rate)?;
            check_channels(&origin, self.block.len())?;
            (self.rate, self.channels) = (rate, self.block.len());
        } else if (rate, self.block.len()) != (self.rate, self.channels) {
            return Err(Error::unsupported(&self.path, "the rate or channels change within the file"));
        }
        self.block.iter().try_for_each(|plane| check_samples(&origin, plane, self.decoded_frames, rate))?;
        self.decoded_frames += self.block[0].len() as u64;
        Ok(())
    }

    /// Drops the encoder's padding from the latest block, and tells whether anything is left.
    fn trim_block(&mut self) -> bool {
        let (recorded, length) = (self.recorded_frames(), self.block[0].len() as u64);
        let index_of = |frame: u64| frame.saturating_sub(self.decoded_frames - length).min(length) as usize;
        let (start, end) = (index_of(recorded.start), index_of(recorded.end));
        for plane in &mut self.block {
            plane.truncate(end);
            plane.drain(..start.min(end));
        }
        start < end
    }

    fn recorded_frames(&self) -> Range<u64> {
        let frame = |seconds: f64| (seconds * f64::from(self.rate)).round() as u64;
        self.container.recorded_seconds.as_ref().map_or(0..u64::MAX, |seconds| frame(seconds.start)..frame(seconds.end))
    }

    /// symphonia drops a FLAC frame or an Ogg page with a wrong checksum, and carries on.
    fn check_continuity(&self, packet: &Packet) -> Result<()> {
        let skipped = i128::from(packet.pts.get()) - i128::from(self.decoded_frames);
        let has_gap = match self.container.codec.codec {
            CODEC_ID_FLAC => skipped != 0,
            CODEC_ID_VORBIS => skipped > VORBIS_SLACK_FRAMES,
            _ => false,
        };
        if has_gap {
            let seconds = self.seconds(self.decoded_frames);
            return Err(Error::damaged(&self.path, format!("the audio at {seconds:.3} s is corrupt or missing")));
        }
        Ok(())
    }

    fn check_end(&mut self) -> Result<()> {
        let Container { declared_frames, length_is_estimate, ended_early, .. } = self.container;
        let declared = declared_frames.filter(|_| !length_is_estimate);
        let found = self.decoded_frames;
        if let Some(declared) = declared
            && self.is_flac()
            && found != declared
        {
            let reason = format!("{found} samples could be read, but its header declares {declared}");
            return Err(Error::damaged(&self.path, reason));
        }
        if found.min(self.recorded_frames().end) <= self.recorded_frames().start {
            return Err(Error::Empty { origin: self.path.as_path().into() });
        }
        if ended_early || declared.is_some_and(|declared| found < declared) {
            self.warnings.push(Warning::Truncated { seconds: self.seconds(found) });
        } else if declared.is_none() && !length_is_estimate {
            self.warnings.push(Warning::UnknownLength);
        }
        Ok(())
    }

    fn is_flac(&self) -> bool {
        self.container.codec.codec == CODEC_ID_FLAC
    }

    fn seconds(&self, frames: u64) -> f64 {
        // The rate is 0 until the first block is decoded.
        frames as f64 / f64::from(self.rate.max(1))
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Decoder").field("path", &self.path).finish_non_exhaustive()
    }
}
