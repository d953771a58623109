//! On/off logs, for a recording whose start is known and for one whose start is not.
#![no_main]

use std::path::Path;

use stethos::ActivityLog;
use stethos::audio::{LogOptions, Result};

fn read(path: &Path, start: &str) -> Result<()> {
    let recording = path.with_file_name("a.wav");
    let mut options = LogOptions::default();
    options.start = start.parse().ok();
    let log = ActivityLog::read_for(path, [recording.as_path()], options)?;
    let activity = log.activity(&recording)?;
    assert!(activity.spans().iter().all(|span| 0.0 <= span.start && span.start < span.end));
    assert!(activity.spans().windows(2).all(|pair| pair[0].end < pair[1].start));
    activity.check_within(10.0)?;
    log.write_to(std::io::sink(), ".")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = stethos_fuzz::with_file(bytes, |path| ["", "2027-03-14T08:00:00"].map(|start| read(path, start)));
});
