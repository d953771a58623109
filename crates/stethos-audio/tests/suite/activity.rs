use std::path::Path;

use rand::RngExt;
use stethos_audio::{Activity, ActivityLog, Result};

use crate::{assert_fails, rng, saved};

/// The activity of `unit/a.wav`, ten seconds long, by a log with this text.
fn activity(text: &str) -> Result<Activity> {
    let log = saved(text);
    let activity = ActivityLog::read(&log)?.activity(log.path().with_file_name("unit").join("a.wav"))?;
    activity.check_within(10.0)?;
    Ok(activity)
}

#[test]
fn every_spelling_gives_the_same_spans() {
    for text in [
        "file,start,end\nunit/a.wav,0.5,2.25\nunit/a.wav,4,10.03\nb.wav,,\n",
        "Line 3\r\n\r\nEnd;Note;FILE;Start\r\n10,03;x;unit\\a.wav;4\r\n2,25;;.\\unit\\a.wav;0,5\r\n",
        "file\tstart\tend\nunit/a.wav\t00:00:00.500\t0:00:02,25\nunit/a.wav\t00:04.0\t10.03\n",
        "file,start,end\nunit/a.wav,5,10.03\nunit/../unit/a.wav,4,5\nunit/a.wav,6,7\nunit/a.wav,.5,2.25\nunit/a.wav,3,3",
    ] {
        assert_eq!(activity(text).unwrap().spans(), [0.5..2.25, 4.0..10.03], "{text:?}");
    }
    assert_eq!(activity("file,start,end\nunit/a.wav,,\n").unwrap(), Activity::default());
}

#[test]
fn bad_rows_are_named() {
    for (rows, message) in [
        ("unit/a.wav,1,2\nunit/a.wav,5,3", "line 3: the span ends at 3 s, before its start"),
        ("unit/a.wav,1,10.2\nunit/a.wav,2,3", "line 2: the span ends at 10.2 s, but the clip lasts 10.000 s"),
        ("unit/a.wav,00:00:01,01:02:03.5", "ends at 3723.5 s"),
        ("unit/a.wav,-1,2", "line 2: the span from -1 to 2 s"),
        ("unit/a.wav,1,", "line 2: no value for end"),
        ("unit/a.wav,00:01,00:02", "line 2: start is \"00:01\""),
        ("unit/a.wav,1,2\nunit/a.wav,,", "line 3: one row says"),
        ("a.wav,1,2", "add `unit/a.wav,START,END`"),
    ] {
        assert_fails(activity(&format!("file,start,end\n{rows}\n")), message);
    }
}

#[test]
fn a_span_includes_its_start_and_excludes_its_end() {
    // In floating point, 3 * 0.3 is less than 0.9.
    let activity = Activity::new([0.9..1.5, 0.0..0.3]).unwrap();
    assert_eq!(activity.frames(6, 0.3), [true, false, false, true, true, false]);
    assert!(activity.is_active(0.9) && !activity.is_active(1.5));
}

#[test]
fn frames_survive_a_written_log() {
    let folder = tempfile::tempdir().unwrap();
    let (path, clip) = (folder.path().join("log.csv"), folder.path().join("=a, \"b\".wav"));
    let mut rng = rng(1);
    for _ in 0..100 {
        let frame_seconds = [0.032, 1536.0 / 44_100.0][rng.random_range(0..2)];
        let frames: Vec<bool> = (0..rng.random_range(1..40)).map(|_| rng.random()).collect();
        let clip_seconds = ((frames.len() - 1) as f64 + [0.0, 0.2, 0.9][rng.random_range(0..3)]) * frame_seconds;
        let mut log = ActivityLog::new();
        log.insert(&clip, Activity::from_frames(&frames, frame_seconds, clip_seconds));
        log.write(&path).unwrap();

        let read = ActivityLog::read(&path).unwrap().activity(&clip).unwrap();
        read.check_within(clip_seconds).unwrap();
        assert_eq!(read.frames(frames.len(), frame_seconds), frames);
    }
}

#[test]
fn written_paths_are_relative_to_the_log() {
    let mut log = ActivityLog::new();
    log.insert("out/-6.wav", Activity::default());
    log.insert(Path::new("in/a.wav"), Activity::new([1.0..2.5, 3.0..4.0]).unwrap());
    let mut text = Vec::new();
    log.write_to(&mut text, "out").unwrap();
    assert_eq!(String::from_utf8(text).unwrap(), "file,start,end\n../in/a.wav,1,2.5\n../in/a.wav,3,4\n./-6.wav,,\n");
}

#[cfg(unix)]
#[test]
fn a_clip_is_found_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    std::os::unix::fs::symlink(folder.path(), at("link")).unwrap();
    std::fs::write(at("log.csv"), "file,start,end\na.wav,1,2\n").unwrap();
    assert!(ActivityLog::read(at("log.csv")).unwrap().activity(at("link/a.wav")).unwrap().is_active(1.5));
}
