//! When a broadcast WAV file was started (EBU Tech 3285).

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use jiff::SignedDuration;
use jiff::civil::{Date, Time};

use super::chunks::{Chunks, read_padded};
use super::wav_format::WavFormat;
use super::wav_header::Header;
use crate::Moment;

/// The chunk up to the end of its time reference.
pub(super) const BEXT_BYTES: usize = 346;
const DATE: Range<usize> = 320..330;
const TIME: Range<usize> = 330..338;
/// A time reference that is further from the time of day counts something else, such as time code.
const AGREEMENT: SignedDuration = SignedDuration::from_secs(2);

/// The time of the first sample, if the file is a WAV file that states it.
pub(crate) fn broadcast_start(path: &Path) -> Option<Moment> {
    let mut file = File::open(path).ok()?;
    let header = Header::read(&mut BufReader::new(&file)).ok()?;
    let rate = WavFormat::parse(path, &header.format).ok()?.pcm.rate;
    let chunk = header.bext.or_else(|| {
        let after_samples = header.data_start.checked_add(header.data_size.checked_next_multiple_of(2)?)?;
        let body = Chunks::Wav.find(&mut file, after_samples..u64::MAX, b"bext").ok()?;
        read_padded(&mut file, body.end - body.start).ok()
    })?;
    let date = numbers(&chunk[DATE])
        .and_then(|[year, month, day]| Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok());
    let stated = numbers(&chunk[TIME]).and_then(|[hour, minute, second]| Time::new(hour, minute, second, 0).ok());
    // The time reference counts samples since midnight, so it has the fraction of a second.
    let samples = u64::from_le_bytes(*chunk.last_chunk()?);
    let counted = SignedDuration::try_from_secs_f64(samples as f64 / f64::from(rate))
        .and_then(|since_midnight| Time::midnight().checked_add(since_midnight))
        .ok()
        .filter(|&counted| samples > 0 && stated.is_none_or(|stated| stated.duration_until(counted).abs() < AGREEMENT));
    // A writer that has no clock fills the chunk with zeros.
    let time = counted.or(stated).filter(|&time| date.is_some() || time != Time::midnight())?;
    Some(Moment { date, time, offset: None })
}

/// Three numbers, with any separator between them.
fn numbers<T: std::str::FromStr>(field: &[u8]) -> Option<[T; 3]> {
    let parts = str::from_utf8(field).ok()?.split(|symbol: char| !symbol.is_ascii_digit());
    parts.map(|digits| digits.parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}
