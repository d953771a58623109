//! The edit list of an M4A file, which symphonia ignores. It marks what an AAC encoder has added.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;

use super::chunks::{Chunks, read_array};

/// More tracks than this are not searched for the one with the sound.
const MAX_TRACKS: usize = 16;

/// The seconds of the decoded track that are the recording, if the file says so in a single edit.
pub(super) fn recorded_seconds(file: &mut File, track_id: u32) -> io::Result<Option<Range<f64>>> {
    let movie = Chunks::Mp4.find(file, 0..u64::MAX, b"moov")?;
    let movie_rate = field_after_dates(file, movie.clone(), b"mvhd")?;
    let mut rest = movie;
    for _ in 0..MAX_TRACKS {
        let track = Chunks::Mp4.find(file, rest.clone(), b"trak")?;
        rest.start = track.end;
        if field_after_dates(file, track.clone(), b"tkhd")? != track_id {
            continue;
        }
        let media = Chunks::Mp4.find(file, track.clone(), b"mdia")?;
        let media_rate = field_after_dates(file, media, b"mdhd")?;
        let edits = Chunks::Mp4.find(file, track, b"edts")?;
        let version = open_versioned(file, edits, b"elst")?;
        let count = u32::from_be_bytes(read_array(file)?);
        let (length, start) = (read_time(file, version)?, read_time(file, version)?);
        let start_seconds = start as f64 / f64::from(media_rate);
        // A file that was written as a stream leaves the length at 0.
        let seconds = if length > 0 { length as f64 / f64::from(movie_rate) } else { f64::INFINITY };
        let is_usable = count == 1 && start >= 0 && start_seconds.is_finite();
        return Ok(is_usable.then_some(start_seconds..start_seconds + seconds));
    }
    Ok(None)
}

/// A header's time scale or track number, which follows its dates of creation and change.
fn field_after_dates(file: &mut File, within: Range<u64>, id: &[u8; 4]) -> io::Result<u32> {
    let version = open_versioned(file, within, id)?;
    read_time(file, version)?;
    read_time(file, version)?;
    read_array(file).map(u32::from_be_bytes)
}

/// Moves past a chunk's version and flags, and gives the version.
fn open_versioned(file: &mut File, within: Range<u64>, id: &[u8; 4]) -> io::Result<u8> {
    Chunks::Mp4.find(file, within, id)?;
    Ok(read_array::<4>(file)?[0])
}

fn read_time(input: &mut impl Read, version: u8) -> io::Result<i64> {
    if version == 0 {
        Ok(i32::from_be_bytes(read_array(input)?).into())
    } else {
        read_array(input).map(i64::from_be_bytes)
    }
}
