//! Logs that go by the clock.

use std::ops::Range;

use stethos_audio::{ActivityLog, DateOrder, LogOptions, Moment, Result};
use tempfile::NamedTempFile;

use crate::wav::{chunk, format, riff};
use crate::{assert_fails, saved};

const RUNS: [Range<f64>; 2] = [0.5..2.25, 4.0..10.0];

fn bext(date_and_time: &str, samples_since_midnight: u64) -> Vec<u8> {
    let mut body = [&[0; 320], date_and_time.as_bytes(), &samples_since_midnight.to_le_bytes()].concat();
    body.resize(602, 0);
    chunk(b"bext", 602, &body)
}

/// Ten seconds at 8 kHz, between two chunks.
fn recording(before: &[u8], after: &[u8]) -> NamedTempFile {
    saved(riff(&format(1, 1, 1, 8), &[before, &chunk(b"data", 80_000, &[128; 80_000]), after].concat()))
}

fn begun(date_and_time: &str) -> NamedTempFile {
    recording(&bext(date_and_time, 0), &[])
}

fn starting(start: &str) -> LogOptions {
    let mut options = LogOptions::default();
    options.start = Some(start.parse().unwrap());
    options
}

fn runs(log: &str, recording: &NamedTempFile, options: LogOptions) -> Result<Vec<Range<f64>>> {
    Ok(ActivityLog::read_for(saved(log), [recording.path()], options)?.activity(recording)?.spans().to_vec())
}

/// A log of `RUNS` from 20:00 on, with `#` for the seconds.
fn changes(time: &str) -> String {
    let rows = [("00.5", "on"), ("02.25", "off"), ("04", "on")];
    format!("time;state\n{}", rows.map(|(second, state)| format!("{};{state}\n", time.replace('#', second))).concat())
}

#[test]
fn every_spelling_of_a_time_gives_the_same_runs() {
    let logs = [
        "2027-03-14T20:00:#",
        "2027/03/14 20:00:#",
        "14.03.2027 20:00:#",
        "14.3.27 20:00:#",
        "14/03/2027 20:00:#",
        "3/14/2027 8:00:# PM",
        "3/14/27, 8:00:#\u{202f}pm",
        "14 Mar 2027 20:00:#",
        "14-MAR-27 20:00:#",
        "March 14, 2027 20:00:#",
        "20:00:#",
        "8:00:# PM",
    ];
    let tables = [
        "Date;Time;State\n14.03.2027;20:00:00,5;1\n14.03.2027;20:00:02,25;0\n14.03.2027;20:00:04;1\n",
        "date,start,end\n2027-03-14,20:00:04,21:00:00\n2027-03-14,20:00:00.5,20:00:02.25\n2027-03-13,20:00:02,20:00:05\n",
        "Start Date,Start Time,End Date,End Time\n3/14/2027,20:00:00.5,3/14/2027,20:00:02.25\n3/14/2027,20:00:04,3/15/2027,1:00\n",
    ];
    let (plain, broadcast) = (recording(&[], &[]), begun("2027-03-1420:00:00"));
    for log in logs.map(changes).iter().map(String::as_str).chain(tables) {
        assert_eq!(runs(log, &plain, starting("2027-03-14 20:00")).unwrap(), RUNS, "{log}");
        assert_eq!(runs(log, &broadcast, LogOptions::default()).unwrap(), RUNS, "{log}");
    }
}

#[test]
fn offsets_from_utc_are_honoured_and_never_guessed() {
    let (file, mut options) = (begun("2027-03-1421:00:00"), LogOptions::default());
    for time in ["2027-03-14T20:00:#Z", "2027-03-14 20:00:# UTC", "2027-03-14T20:00:#+0000"] {
        for start in ["2027-03-15T01:30:00+05:30", "2027-03-14 15:00:00-05"] {
            assert_eq!(runs(&changes(time), &file, starting(start)).unwrap(), RUNS, "{time} {start}");
        }
    }
    let log = changes("2027-03-14T20:00:#Z");
    assert_fails(runs(&log, &file, options), "line 2: only one of 2027-03-14 20:00:00.5+00 and 2027-03-14 21:00:00");
    options.utc_offset = Some("+01:00".parse().unwrap());
    assert_eq!(runs(&log, &file, options).unwrap(), RUNS);
}

#[test]
fn an_ambiguous_date_is_settled_or_named() {
    let (log, mut options) = (changes("03/04/2027 20:00:#"), LogOptions::default());
    let (april, march) = (begun("2027-04-0320:00:00"), begun("2027-03-0420:00:00"));
    assert_fails(runs(&log, &april, options), "line 2: \"03/04/2027 20:00:00.5\" may have its day or its month first");
    assert_eq!(runs(&format!("{log}13/04/2027 06:00;off"), &april, options).unwrap(), RUNS);
    assert_eq!(runs(&format!("{log}04/13/2027 06:00;off"), &march, options).unwrap(), RUNS);
    assert_fails(runs(&format!("{log}13/04/2027 06:00;off\n04/14/2027 06:00;on"), &april, options), "line 6: time is");
    options.date_order = Some(DateOrder::MonthFirst);
    assert_eq!(runs(&log, &march, options).unwrap(), RUNS);
    assert_fails("03/04/2027 20:00".parse::<Moment>(), "year first");
}

#[test]
fn one_log_serves_every_recording_whose_start_is_known() {
    let log = saved("time,state\n2027-03-14 23:59:58,on\n2027-03-15 00:00:03,off\n2027-03-15 06:00:00,on\n");
    let log = ActivityLog::read(log).unwrap();
    let run = |file| log.activity(file).unwrap().spans().first().cloned();
    assert_eq!(run(begun("2027-03-1423:59:55")), Some(3.0..8.0));
    assert_eq!(run(begun("2027:03:1503-00-00")), None);
    assert_eq!(run(recording(&[], &bext("2027-03-1509:00:00", 0))), Some(0.0..10.0));
    // The time reference adds a fraction of a second, unless it counts something else.
    assert_eq!(run(recording(&bext("2027-03-1500:00:01", 10_000), &[])), Some(0.0..1.75));
    assert_eq!(run(recording(&bext("2027-03-1500:00:01", 3600 * 8000), &[])), Some(0.0..2.0));
    assert_fails(log.activity(begun("2027-03-1412:00:00")), "wholly before or after");
    assert_fails(log.activity(begun("0000-00-0000:00:00")), "no broadcast-WAV header");
    assert_fails(log.activity(recording(&[], &[])), "no broadcast-WAV header");
}

#[test]
fn times_of_day_are_not_taken_for_elapsed_time() {
    let (log, by_header) = (changes("00:00:#"), LogOptions::default());
    assert_eq!(runs(&log, &begun("2027-03-1400:00:00"), by_header).unwrap(), RUNS);
    assert_fails(runs(&log, &begun("2027-03-1400:00:01"), by_header), "line 2: the times may be times of day");
    assert_eq!(runs(&log, &recording(&[], &[]), starting("00:00:01")).unwrap(), [0.0..1.25, 3.0..10.0]);
    // No row lies in the recording as a time of day, though the last run never ends.
    assert_eq!(runs(&log, &begun("2027-03-1408:00:00"), by_header).unwrap(), RUNS);
    assert_fails(runs(&changes("23:59:#"), &begun("2027-03-1423:59:55"), by_header), "past midnight");
    assert_fails(
        runs("start,end\n22:00:00,06:00:00", &begun("2027-03-1423:00:00"), by_header),
        "line 2: the span ends",
    );
}
