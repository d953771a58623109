use std::path::Path;

use rand::RngExt;
use stethos_audio::{Activity, ActivityLog, LogOptions, Result, write_wav};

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
        ("unit/a.wav,1,\nunit/a.wav,3,4", "line 2: the run has no end"),
        ("unit/a.wav,11,", "line 2: the span ends at 11 s"),
        ("unit/a.wav,,1", "line 2: no value for start"),
        ("unit/a.wav,00:01,00:02", "line 2: start is \"00:01\""),
        ("unit/a.wav,1,2\nunit/a.wav,,", "line 3: one row says"),
        ("a.wav,1,2", "add `unit/a.wav,START,END`"),
    ] {
        assert_fails(activity(&format!("file,start,end\n{rows}\n")), message);
    }
}

/// The runs in a recording of ten seconds, by a log that is about it alone.
fn runs(text: &str) -> Result<Vec<(f64, f64)>> {
    let clip = saved("");
    write_wav(&clip, &[0.0; 10_000], 1000)?;
    let activity = ActivityLog::read_for(saved(text), [clip.path()], LogOptions::default())?.activity(&clip)?;
    activity.check_within(10.0)?;
    Ok(activity.spans().iter().map(|span| (span.start, span.end)).collect())
}

#[test]
fn every_kind_of_log_gives_the_same_runs() {
    for text in [
        "start,end\n0.5,2.25\n4,10\n",
        "Stop time (s);Start time (s)\n;4\n2,25;0,5\n2;1\nTotal;8,25\n",
        "start,end,state\n0,0.5,off\n0.5,2.25,on\n2.25,4,off\n4,10,on\n",
        "start,end,state\n0.5,2.25,Ohio\n4,10,Ohio\n",
        "time,state\n0,0\n0.5,1\n2.25,0\n4,1\n",
        "Pump 3\n\nSTATE\tTime\nON\t0,5\nOff\t2,25\non\t4\n",
        "time,state\n4,true\n0.5,TRUE\n2.25,False\n1,true\n",
        "Timestamp,TagName,Value\n00:00:00.500,P3,Run\n00:00:02.250,P3,STOP\n00:00:04,P3,running\n00:00:10,P3,stopped\n",
        "time,state\n0.1,0\n0.2,0\n0.5,1.000\n2.25,0\n4,0\n4,1\n",
        "0.500000\t2.250000\tfirst, loud\n\\\t100.000000\t900.000000\n3.000000\t3.000000\tknock\n4.000000\t10.000000\t\n",
        "0,500000\t2,250000\t\r\n2,250000\t4,000000\toff\r\n4,000000\t10,000000\t\r\n",
        "0.500000\t0.500000\ton\n2.250000\t2.250000\toff\n4.000000\t4.000000\ton\n",
    ] {
        assert_eq!(runs(text).unwrap(), [(0.5, 2.25), (4.0, 10.0)], "{text:?}");
    }
    assert_eq!(runs("time,state\n2,off\n4,on\n5,off\n").unwrap(), [(0.0, 2.0), (4.0, 5.0)]);
}

#[test]
fn unclear_logs_are_refused() {
    for (text, message) in [
        ("", "not an on/off log"),
        ("start (ms),end (ms)\n1,2\n", "not an on/off log"),
        ("time,state\n", "no rows"),
        ("time,state\n1,on\n2,fault\n", "line 3: state is \"fault\""),
        ("time,state\n1,on\n3,off\n1,off\n2,on\n", "opposite state at the same time"),
        ("time,tag,value\n1,P3,1\n2,P4,0\n", "line 3: tag is \"P4\""),
        ("time,state\n08:00:01,on\n", "line 2: the span ends at 28801 s"),
        ("time,state\n08:00:01,off\n", "line 2: the span ends at 28801 s"),
        ("1.0\t1.0\tknock\n", "line 1: label is \"knock\""),
        ("1\t2\t\"a\n3\t4\tb\"\n", "line 1: label is"),
    ] {
        assert_fails(runs(text), message);
    }
    let two = ["a.wav", "b.wav"].map(Path::new);
    assert_fails(ActivityLog::read_for(saved("start,end\n1,2\n"), two, LogOptions::default()), "one recording only");
}

#[test]
fn a_folder_holds_a_track_for_each_recording() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("test")).unwrap();
    std::fs::write(folder.path().join("a.txt"), "1\t2\n").unwrap();
    std::fs::write(folder.path().join("test/a.txt"), "3\t4\n").unwrap();
    let read = |names: &[&str]| ActivityLog::read_for(&folder, names.iter().map(Path::new), LogOptions::default());
    let log = read(&["train/a.wav", "test/a.wav", "b.wav"]).unwrap();
    assert!(log.activity("train/a.wav").unwrap().is_active(1.5) && log.activity("test/a.wav").unwrap().is_active(3.5));
    assert_fails(log.activity("b.wav"), "b.txt");
    assert_fails(read(&["train/a.wav", "other/a.wav"]), "fits both train/a.wav and other/a.wav");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_unicode() {
    use std::os::unix::ffi::OsStrExt;

    let folder = tempfile::tempdir().unwrap();
    let at = |name: &[u8]| folder.path().join(std::ffi::OsStr::from_bytes(name));
    let (path, clip, mut log) = (at(b"log.csv"), at(b"caf\xE9.wav"), ActivityLog::new());
    std::fs::write(&clip, "").unwrap();
    log.insert(&clip, Activity::new(Some(1.0..2.0)).unwrap());
    log.write(&path).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"file,start,end\ncaf\xE9.wav,1,2\n");
    assert!(ActivityLog::read(&path).unwrap().activity(&clip).unwrap().is_active(1.5));

    std::fs::write(at(b"caf\xE8.wav"), "").unwrap();
    assert_fails(ActivityLog::read(&path), "a name that fits one file");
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
