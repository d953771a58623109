//! `stethos monitor`, and fitting from live sound.
#![cfg(test)]
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use stethos::audio::write_wav_16;
use stethos_sim::{Fault, Kind, Machine};

/// Raw 16-bit stereo, with the machine on the second channel.
fn raw(seconds: f64, fault: Option<Fault>) -> Vec<u8> {
    let samples = Machine::new(Kind::Steady, 0).with_severity(4.0).record_in_factory(seconds, fault, 0).samples;
    samples.iter().flat_map(|sample| [0, (sample * 32_768.0).round() as i16]).flat_map(i16::to_le_bytes).collect()
}

fn start(folder: &Path, line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stethos"));
    command
        .args(line.split(' '))
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The exit status, the events and standard error.
fn run(folder: &Path, line: &str, input: Vec<u8>) -> (i32, Vec<Value>, String) {
    let mut child = start(folder, line);
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let events = output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    (output.status.code().unwrap(), events, String::from_utf8(output.stderr).unwrap())
}

const RAW: &str = "- --raw s16le --raw-channels 2";

fn fitted() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let (status, _, err) =
        run(folder.path(), &format!("fit {RAW} --channel 2 --listen 301 -o model"), raw(330.0, None));
    assert!(status == 0 && err.contains("set on 30 clips"), "{err}");
    folder
}

fn names(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| event["event"].as_str().unwrap()).filter(|name| *name != "window").collect()
}

#[test]
fn alarms_reach_a_slow_program_and_a_capped_folder() {
    let folder = fitted();
    let hook = folder.path().join("hook");
    fs::write(&hook, "#!/bin/sh\ncat >> heard\nsleep 20\n").unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(folder.path().join("clips")).unwrap();
    fs::write(folder.path().join("clips/mine.wav"), vec![0; 4_000_000]).unwrap();

    let episode = [raw(60.0, None), raw(50.0, Some(Fault::Bearing))].concat();
    let line = format!("monitor model {RAW} --on-alarm ./hook --save-clips clips --save-limit 3");
    let (status, events, err) = run(folder.path(), &line, episode.repeat(2));
    assert_eq!((status, names(&events)), (0, vec!["alarm", "clear", "alarm", "source_lost"]), "{err}");
    assert_eq!(fs::read_to_string(folder.path().join("heard")).unwrap().matches(r#"{"event":"alarm""#).count(), 2);
    let mut sizes: Vec<u64> = fs::read_dir(folder.path().join("clips"))
        .unwrap()
        .map(|entry| entry.unwrap().metadata().unwrap().len())
        .collect();
    sizes.sort_unstable();
    assert!(matches!(sizes[..], [2_560_000..2_561_000, 4_000_000]), "{sizes:?}");
}

#[test]
fn a_wav_stream_gives_what_its_file_does() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("fan.wav"));
    write_wav_16(&file, &Machine::new(Kind::Steady, 0).record_in_factory(60.0, None, 0).samples, 16_000).unwrap();
    let bytes = fs::read(file).unwrap();
    assert_eq!(run(folder, "fit - -o model", bytes.clone()).0, 0);
    let (status, events, _) = run(folder, "monitor model fan.wav", Vec::new());
    assert_eq!((status, events.len()), (0, 20));
    assert_eq!(run(folder, "monitor model -", bytes.clone()).1, events);
    for (input, message) in [(raw(1.0, None), "--raw"), (bytes[..100_000].to_vec(), "before one window")] {
        let (status, _, err) = run(folder, "monitor model -", input);
        assert!(status == 1 && err.contains(message), "{err}");
    }
}

#[test]
fn metrics_are_served_on_loopback_until_sigterm_ends_it_cleanly() {
    let folder = fitted();
    let mut child = start(folder.path(), &format!("monitor model {RAW} --metrics 0"));
    let mut err = BufReader::new(child.stderr.take().unwrap()).lines();
    let first = err.next().unwrap().unwrap();
    let address = first.split('/').nth(2).unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    child.stdin.as_mut().unwrap().write_all(&raw(11.0, None)).unwrap();
    // The pipe is still open, so this line was flushed.
    let mut out = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(out.next().unwrap().unwrap().contains(r#""event":"window""#));

    let (mut socket, mut answer) = (std::net::TcpStream::connect(address).unwrap(), String::new());
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    socket.read_to_string(&mut answer).unwrap();
    assert!(
        answer.contains("stethos_state{state=\"healthy\"} 1\n") && answer.contains("stethos_windows_total 1\n"),
        "{answer}"
    );
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());
    let _still_open = child.stdin.take();
    assert!(child.wait().unwrap().success());
}

#[cfg(all(target_os = "linux", not(feature = "microphone")))]
#[test]
fn a_build_without_a_microphone_says_what_works() {
    let (status, _, err) = run(fitted().path(), "monitor model", Vec::new());
    assert!(status == 1 && err.contains("arecord") && err.contains("--features microphone"), "{err}");
}

#[cfg(all(target_os = "linux", feature = "microphone"))]
#[test]
fn alsas_null_device_is_no_signal() {
    let folder = fitted();
    let mut child = start(folder.path(), "monitor model --microphone alsa:null");
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let heard = lines.map(Result::unwrap).find(|line| !line.contains("gap"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(heard.unwrap().contains("no_signal"));
}
