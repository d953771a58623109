//! Tests on files from outside the project.

use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use stethos_audio::{ActivityLog, Audio, is_audio_file};
use stethos_table::Table;

use crate::assert_fails;

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("STETHOS_DATA").expect("STETHOS_DATA is not set")).join(path)
}

/// `formats.csv` holds each file's shape and a position-weighted sum of its samples. They come from
/// libsndfile 1.2, except for the 12-bit FLAC (FFmpeg 5.1) and the two `24bit-4byte` files, which
/// libsndfile misreads and whose four samples were taken from their bytes.
#[test]
#[ignore = "needs STETHOS_DATA"]
fn every_format_sample_is_read_rightly_or_refused() {
    let files: Vec<PathBuf> = ["flac-ietf", "wav-hound", "wav-scipy"]
        .iter()
        .flat_map(|folder| data("formats").join(folder).read_dir().unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    let expected = Table::read("tests/suite/formats.csv", &["file"]).unwrap();
    assert_eq!(files.len(), expected.rows().len());
    for row in expected.rows() {
        let name = row.text("file").unwrap();
        let read = Audio::read(files.iter().find(|file| file.ends_with(name)).unwrap());
        if let Some(cause) = row.text("refusal") {
            assert_fails(read, cause);
            continue;
        }
        let audio = read.unwrap();
        let samples = (0..audio.channels()).flat_map(|channel| audio.channel(channel).unwrap());
        let sum = samples.zip((1..=7).cycle()).map(|(&sample, weight)| f64::from(sample) * f64::from(weight)).sum();
        let found = [audio.rate().into(), audio.channels() as f64, audio.channel(0).unwrap().len() as f64, sum];
        let wanted = ["rate", "channels", "length", "sum"].map(|column| row.number(column).unwrap());
        assert!(approx::abs_diff_eq!(found[..], wanted[..], epsilon = 1e-5), "{name}: {found:?}");
    }
}

#[test]
#[ignore = "needs STETHOS_DATA"]
fn whole_vorbis_recordings_raise_no_warning() {
    let files = data("intrusions").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let warnings: Vec<usize> =
        files.filter(|file| is_audio_file(file)).map(|file| Audio::read(file).unwrap().warnings().len()).collect();
    assert_eq!(warnings, [0; 29]);
}

#[test]
#[ignore = "needs STETHOS_DATA"]
fn the_gear_log_fits_its_clips() {
    let log = ActivityLog::read(data("gear-activity/activity.csv")).unwrap();
    assert_eq!(log.clips().len(), 140);
    for (file, activity) in log.clips() {
        let seconds = Audio::read(file).unwrap().seconds();
        assert_abs_diff_eq!(seconds, 10.0, epsilon = 1e-9);
        activity.check_within(seconds).unwrap();
    }
}
