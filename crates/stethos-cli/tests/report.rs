//! `stethos report`, as a user runs it.
#![cfg(test)]

use std::fs;
use std::process::Command;

use stethos::audio::write_wav;
use stethos::{Activity, Clip, Detector};
use stethos_sim::{Fault, Kind, Machine};
use tempfile::TempDir;

/// A `model` that can use a log, and `normal.wav` and `anomaly.wav` in `today`.
fn plant() -> TempDir {
    let (folder, fan) = (TempDir::new().unwrap(), Machine::new(Kind::Steady, 0).with_severity(10.0));
    let sound = |fault, seed| fan.record_in_factory(4.0, fault, seed).samples;
    let running = Activity::new([0.0..1.0, 1.5..4.0]).unwrap();
    let healthy =
        (0..16).map(|seed| Clip::from_samples(sound(None, seed), 16_000).unwrap().with_activity(running.clone()));
    Detector::builder().fit(healthy).unwrap().save(folder.path().join("model")).unwrap();
    fs::create_dir(folder.path().join("today")).unwrap();
    for (name, fault) in [("today/normal.wav", None), ("today/anomaly.wav", Some(Fault::Bearing))] {
        write_wav(folder.path().join(name), &sound(fault, 0), 16_000).unwrap();
    }
    fs::write(folder.path().join("log.csv"), "file,start,end\ntoday/anomaly.wav,0,4\n").unwrap();
    folder
}

/// Checks the exit status, and gives standard error.
fn run(folder: &TempDir, line: &str, status: i32) -> String {
    let output =
        Command::new(env!("CARGO_BIN_EXE_stethos")).current_dir(folder).args(line.split(' ')).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}: {messages}");
    messages
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn bad_inputs_are_named_twice_and_the_rest_is_reported() {
    let folder = plant();
    fs::write(folder.path().join("today/broken.wav"), "not sound").unwrap();
    let messages = run(&folder, "report model today absent.wav -o out/page.html", 1);
    let page = read(&folder, "out/page.html");
    for name in ["broken.wav", "absent.wav"] {
        assert!(messages.contains(name) && page.contains(name), "{name}: {messages}");
    }
    assert!(page.contains("1 of 2 clips is anomalous") && page.contains("2 inputs could not be judged"));

    run(&folder, "report model today/normal.wav today/anomaly.wav --activity log.csv -o page.html", 1);
    assert!(read(&folder, "page.html").contains("normal.wav: the activity log has no usable entry"));
}

#[test]
fn healthy_sound_is_shown_but_not_counted_whatever_the_threads() {
    let folder = plant();
    let [one, three] = [1, 3].map(|threads| {
        run(&folder, &format!("report model today/anomaly.wav --healthy today -o page.html --threads {threads}"), 0);
        read(&folder, "page.html")
    });
    assert!(one.contains("The clip is anomalous") && one.contains("normal.wav") && one == three);
}

#[test]
fn no_input_is_overwritten() {
    let folder = plant();
    for input in ["model", "log.csv", "today/anomaly.wav", "today/normal.wav"] {
        let before = fs::read(folder.path().join(input)).unwrap();
        let messages = run(&folder, &format!("report model today/anomaly.wav --activity log.csv -o ./{input}"), 1);
        assert!(messages.contains("would be overwritten") && fs::read(folder.path().join(input)).unwrap() == before);
    }
}

#[test]
fn the_demo_ends_with_a_report_but_spares_a_users_own() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("report.html"), "mine").unwrap();
    assert!(run(&folder, "demo -o .", 1).contains("report.html is not the demo's"));
    run(&folder, "demo -o demo", 0);
    assert!(read(&folder, "demo/report.html").contains("6 of 12 clips are anomalous"));
}
