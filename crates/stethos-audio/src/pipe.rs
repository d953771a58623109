//! Sound from a source that cannot seek and may never end.

use std::fmt;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use crate::decode::{Header, PcmFormat, WavFormat};
use crate::limits::check_samples;
use crate::mono::MonoConverter;
use crate::{Channel, Error, Origin, Resampler, Result};

const FRAMES_PER_READ: u64 = 4096;
/// A recorder that does not know the length writes 0, or something near the largest size.
const KNOWN_SIZES: std::ops::Range<u64> = 1..0x7000_0000;

/// The encoding of samples that have no header. All are little-endian.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pcm {
    /// 16-bit integers.
    S16,
    /// 24-bit integers in three bytes.
    S24,
    /// 32-bit integers.
    S32,
    /// 32-bit floats.
    F32,
}

/// Reads one channel of a WAV stream or of raw PCM, such as `arecord` and `ffmpeg` write to a pipe.
/// Samples are handed on as soon as they have come, at the stream's own rate.
pub struct PipeReader<R> {
    name: PathBuf,
    input: std::io::Take<R>,
    is_open_ended: bool,
    format: PcmFormat,
    codec: Box<dyn AudioDecoder>,
    converter: MonoConverter,
    /// The first `held` bytes are the start of a frame.
    bytes: Vec<u8>,
    held: usize,
    frames: u64,
    planes: Vec<Vec<f32>>,
    piece: Vec<f32>,
}

impl<R: Read> PipeReader<R> {
    /// Reads the header. `name` stands for the stream in errors.
    pub fn wav(name: &str, mut input: R, channel: Channel) -> Result<Self> {
        let header = Header::read(&mut input).map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidData => Error::NotWavStream { origin: Path::new(name).into() },
            _ => Error::io(name.as_ref(), cause),
        })?;
        let size = Some(header.data_size).filter(|size| KNOWN_SIZES.contains(size));
        Self::new(name.as_ref(), input, size, WavFormat::parse(name.as_ref(), &header.format)?.pcm, channel)
    }

    /// Takes interleaved samples of `channels` channels at `rate` Hz.
    pub fn raw(name: &str, input: R, encoding: Pcm, channels: u16, rate: u32, channel: Channel) -> Result<Self> {
        Self::new(name.as_ref(), input, None, PcmFormat::raw(name.as_ref(), encoding, channels, rate)?, channel)
    }

    /// The sample rate in Hz.
    pub fn rate(&self) -> u32 {
        self.format.rate
    }

    /// Whether the stream has delivered all that its header announced. One without a length never has.
    pub fn is_complete(&self) -> bool {
        !self.is_open_ended && self.input.limit() == 0
    }

    /// Waits for samples. Gives `None` once the stream has ended.
    pub fn next_piece(&mut self) -> Result<Option<&[f32]>> {
        let frame_bytes = self.format.frame_bytes as usize;
        while self.held < frame_bytes {
            match self.input.read(&mut self.bytes[self.held..]) {
                Ok(0) => return Ok(None),
                Ok(count) => self.held += count,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(Error::io(&self.name, cause)),
            }
        }
        let frames = self.held / frame_bytes;
        let packet =
            Packet::new(0, Timestamp::ZERO, Duration::from(frames as u64), self.bytes[..frames * frame_bytes].to_vec());
        self.bytes.copy_within(frames * frame_bytes..self.held, 0);
        self.held %= frame_bytes;
        let decoded = self.codec.decode(&packet).map_err(|cause| Error::damaged(&self.name, cause.to_string()))?;
        decoded.copy_to_vecs_planar(&mut self.planes);
        self.piece.clear();
        self.converter.push(&self.planes, &mut self.piece)?;
        check_samples(&Origin::from(self.name.as_path()), &self.piece, self.frames, self.format.rate)?;
        self.frames += frames as u64;
        Ok(Some(&self.piece))
    }

    fn new(name: &Path, input: R, size: Option<u64>, format: PcmFormat, channel: Channel) -> Result<Self> {
        let codec = symphonia::default::get_codecs()
            .make_audio_decoder(&format.codec_parameters(FRAMES_PER_READ), &AudioDecoderOptions::default());
        Ok(Self {
            name: name.to_owned(),
            input: input.take(size.unwrap_or(u64::MAX)),
            is_open_ended: size.is_none(),
            codec: codec.map_err(|cause| Error::unsupported(name, cause.to_string()))?,
            converter: MonoConverter::new(
                name.into(),
                channel,
                format.channels.into(),
                Resampler::new(format.rate, format.rate)?,
            )?,
            bytes: vec![0; (FRAMES_PER_READ * format.frame_bytes) as usize],
            format,
            held: 0,
            frames: 0,
            planes: Vec::new(),
            piece: Vec::new(),
        })
    }
}

impl<R> fmt::Debug for PipeReader<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PipeReader")
            .field("name", &self.name)
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}
