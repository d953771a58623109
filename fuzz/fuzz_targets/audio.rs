//! Recordings, from a file and from a pipe.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use stethos::audio::{PipeReader, Reader, Result};
use stethos::{Activity, ActivityLog, Channel};

/// A small file can hold hours of compressed silence.
const MAX_PIECES: usize = 32;

fn read_file(path: &Path) -> Result<()> {
    let mut reader = Reader::open(path, Channel::Mean, None)?;
    (0..MAX_PIECES).try_for_each(|_| reader.next_piece().map(drop))
}

fn read_pipe(bytes: &[u8]) -> Result<()> {
    let mut reader = PipeReader::wav("pipe", bytes, Channel::Mean)?;
    (0..MAX_PIECES).try_for_each(|_| reader.next_piece().map(drop))
}

/// A dated log makes the reader look for the recording's start and length.
fn place_in_log(path: &Path) -> Result<Activity> {
    static LOG: LazyLock<ActivityLog> = LazyLock::new(|| {
        let log = stethos_fuzz::with_file(b"time,state\n2027-03-14 08:00:00,on\n", |log| ActivityLog::read(log));
        log.unwrap_or_else(|error| panic!("{error}"))
    });
    LOG.activity(path)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = stethos_fuzz::with_file(bytes, |path| (read_file(path), read_pipe(bytes), place_in_log(path)));
});
