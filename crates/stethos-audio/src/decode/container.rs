//! The packets of a file's audio track.

use std::fs::File;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::guard::guarded;
use super::pcm::PcmData;
use super::signature::{Family, identify, open_with_signature};
use super::{aiff, mp4, wav};
use crate::{Error, Result, Warning};

pub(super) struct Container {
    pub(super) codec: AudioCodecParameters,
    /// The length in samples per channel, according to the header.
    pub(super) declared_frames: Option<u64>,
    /// Whether `declared_frames` is only a guess from the bit rate.
    pub(super) length_is_estimate: bool,
    /// Whether the file has ended in the middle of its audio.
    pub(super) ended_early: bool,
    /// The part of the decoded audio that is not the encoder's padding, if the codec does not drop that.
    pub(super) recorded_seconds: Option<Range<f64>>,
    packets: Packets,
}

enum Packets {
    Pcm(Box<PcmData>),
    Symphonia { reader: Box<dyn FormatReader>, track_id: u32 },
}

impl Container {
    pub(super) fn open(path: &Path, warnings: &mut Vec<Warning>) -> Result<Self> {
        let (file, signature) = open_with_signature(path).map_err(|cause| Error::io(path, cause))?;
        match identify(path, &signature)? {
            Family::Wav => wav::open(path, file, warnings).map(Self::uncompressed),
            Family::Aiff => aiff::open(path, file, warnings).map(Self::uncompressed),
            Family::Mp4 => Self::probe(path, file).map(|container| container.edited(path)),
            Family::Other => Self::probe(path, file),
        }
    }

    /// If not, `declared_frames` has been checked against the file.
    pub(super) fn is_compressed(&self) -> bool {
        !matches!(self.packets, Packets::Pcm(_))
    }

    fn uncompressed(data: PcmData) -> Self {
        Self {
            codec: data.codec.clone(),
            declared_frames: Some(data.frames_left()),
            length_is_estimate: false,
            ended_early: false,
            recorded_seconds: None,
            packets: Packets::Pcm(Box::new(data)),
        }
    }

    fn edited(mut self, path: &Path) -> Self {
        if let (CODEC_ID_AAC, Packets::Symphonia { track_id, .. }) = (self.codec.codec, &self.packets) {
            // Without a readable edit list, all that is decoded counts.
            let edit = File::open(path).and_then(|mut file| mp4::recorded_seconds(&mut file, *track_id));
            self.recorded_seconds = edit.ok().flatten();
        }
        self
    }

    fn probe(path: &Path, file: File) -> Result<Self> {
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let probe = symphonia::default::get_probe();
        let reader = guarded(path, || probe.probe(&Hint::new(), stream, Default::default(), Default::default()))?;
        let (track, codec) = reader
            .default_track(TrackType::Audio)
            .and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?.clone())))
            .ok_or_else(|| Error::unsupported(path, "no audio track with a known codec"))?;
        let Track { id: track_id, num_frames, delay, .. } = *track;
        Ok(Self {
            declared_frames: num_frames,
            // Only a header that gives the encoder's delay also gives an exact length.
            length_is_estimate: [CODEC_ID_MP3, CODEC_ID_AAC].contains(&codec.codec) && delay.is_none(),
            ended_early: false,
            recorded_seconds: None,
            codec,
            packets: Packets::Symphonia { reader, track_id },
        })
    }

    pub(super) fn next_packet(&mut self, path: &Path) -> Result<Option<Packet>> {
        match &mut self.packets {
            Packets::Pcm(data) => data.next_packet().map_err(|cause| Error::io(path, cause)),
            Packets::Symphonia { reader, track_id } => guarded(path, || {
                loop {
                    match reader.next_packet() {
                        Ok(Some(packet)) if packet.track_id != *track_id => {}
                        Err(SymphoniaError::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => {
                            self.ended_early = true;
                            return Ok(None);
                        }
                        other => return other,
                    }
                }
            }),
        }
    }
}
