//! Tells formats apart by their names and first bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::{Error, Result};

const EXTENSIONS: [&str; 14] =
    ["wav", "wave", "bwf", "rf64", "flac", "mp3", "ogg", "oga", "m4a", "aac", "aif", "aiff", "aifc", "bw64"];

/// Enough to reach the name of the codec in an Ogg file.
const SIGNATURE_BYTES: u64 = 36;
const ID3_HEADER_BYTES: u64 = 10;

/// Whether the extension of `path`, in any letter case, is that of a supported format.
pub fn is_audio_file(path: impl AsRef<Path>) -> bool {
    EXTENSIONS.iter().any(|extension| has_extension(path.as_ref(), extension))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(super) enum Family {
    Wav,
    Aiff,
    Mp4,
    Other,
}

/// Opens a file at its start, and gives its first bytes. A WAV or AIFF file starts behind any ID3 tag.
pub(super) fn open_with_signature(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file = File::open(path)?;
    let signature = peek(&mut file, 0)?;
    if let [b'I', b'D', b'3', _, _, _, a, b, c, d, ..] = signature[..] {
        let tag_bytes = [a, b, c, d].iter().fold(0, |size, &seven_bits| size << 7 | u64::from(seven_bits));
        let behind = peek(&mut file, ID3_HEADER_BYTES + tag_bytes)?;
        if matches!(identify(path, &behind), Ok(Family::Wav | Family::Aiff)) {
            return Ok((file, behind));
        }
        file.rewind()?;
    }
    Ok((file, signature))
}

fn peek(file: &mut File, position: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(position))?;
    file.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut bytes)?;
    file.seek(SeekFrom::Start(position))?;
    Ok(bytes)
}

/// Refuses unknown files before symphonia searches them, as it finds MPEG frames in almost any noise.
pub(super) fn identify(path: &Path, start: &[u8]) -> Result<Family> {
    let has = |offset: usize, mark: &[u8]| start.get(offset..).is_some_and(|rest| rest.starts_with(mark));
    match start.first_chunk::<4>() {
        None if start.is_empty() => Err(Error::Empty { origin: path.into() }),
        Some(b"RIFF" | b"RF64" | b"BW64") if has(8, b"WAVE") => Ok(Family::Wav),
        Some(b"FORM") if has(8, b"AIFF") || has(8, b"AIFC") => Ok(Family::Aiff),
        Some(b"RIFX") => Err(Error::unsupported(path, "big-endian WAV")),
        Some(b"riff") => Err(Error::unsupported(path, "Wave64")),
        Some(b"caff") => Err(Error::unsupported(path, "CAF")),
        Some(b"OggS") if has(28, b"OpusHead") => Err(Error::unsupported(path, "Opus")),
        Some(b"fLaC" | b"OggS" | [b'I', b'D', b'3', _] | [0xFF, 0xE0..=0xFF, ..]) => Ok(Family::Other),
        _ if has(4, b"ftyp") => Ok(Family::Mp4),
        // An MP3 that was cut out of a stream starts in the middle of a frame.
        _ if has_extension(path, "mp3") => Ok(Family::Other),
        _ => Err(Error::NotAudio { origin: path.into() }),
    }
}
