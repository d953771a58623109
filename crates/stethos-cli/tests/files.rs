//! Files as people have them, through the binary.
#![cfg(test)]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use stethos::audio::Audio;
use stethos::{Channel, Spectrogram};
use stethos_sim::{Fault, Kind, Machine};

const STETHOS: &str = env!("CARGO_BIN_EXE_stethos");
const PCM: u16 = 1;
const FLOAT: u16 = 3;

/// A folder with twelve healthy clips in `train`, and their `model`.
struct Site(tempfile::TempDir);

/// What a command printed: its results, and its notes and errors.
type Printed = (String, String);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        (0..12).for_each(|seed| site.put(format!("train/{seed}.wav"), pcm16(&sound(None, seed), 16_000)));
        site.stethos("fit train -o model", 0);
        site
    }

    fn at(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.at(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }

    #[track_caller]
    fn execute(&self, command: &mut Command, status: i32) -> Printed {
        let output = command.current_dir(&self.0).output().unwrap();
        let notes = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.code() == Some(status) && !notes.contains("panicked"), "{command:?}: {notes}");
        (String::from_utf8_lossy(&output.stdout).into_owned(), notes)
    }

    #[track_caller]
    fn stethos(&self, line: &str, status: i32) -> Printed {
        self.execute(Command::new(STETHOS).args(line.split(' ')), status)
    }

    #[track_caller]
    fn refuses(&self, line: &str, message: &str) {
        let (_, notes) = self.stethos(line, 1);
        assert!(notes.contains(message), "{line}: {notes}");
    }

    /// The score and verdict of each file.
    #[track_caller]
    fn verdicts(&self, arguments: &str) -> Vec<(f64, bool)> {
        let rows: Vec<Value> =
            serde_json::from_str(&self.stethos(&format!("score {arguments} --format json"), 0).0).unwrap();
        rows.iter().map(|row| (row["score"].as_f64().unwrap(), row["anomalous"] == true)).collect()
    }
}

/// Three seconds at 16 kHz, rounded to 16 bits.
fn sound(fault: Option<Fault>, seed: u64) -> Vec<f32> {
    let machine = Machine::new(Kind::Intermittent, 0).with_severity(10.0);
    machine
        .record_in_factory(3.0, fault, seed)
        .samples
        .iter()
        .map(|&sample| f32::from(quantised(sample)) / 32_768.0)
        .collect()
}

fn quantised(sample: f32) -> i16 {
    (sample * 32_768.0).round() as i16
}

fn encode<const N: usize>(samples: &[f32], bytes: impl Fn(i32) -> [u8; N]) -> Vec<u8> {
    samples.iter().flat_map(|&sample| bytes(quantised(sample).into())).collect()
}

fn chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
}

/// A format chunk's body, for samples of `bits` in slots of `bytes`.
fn plain(tag: u16, channels: u16, rate: u32, bytes: u16, bits: u16) -> Vec<u8> {
    let [first, last] = [[tag, channels], [channels * bytes, bits]].map(|pair| pair.map(u16::to_le_bytes).concat());
    [first, [rate, rate * u32::from(channels * bytes)].map(u32::to_le_bytes).concat(), last].concat()
}

fn extensible(channels: u16, bytes: u16, bits: u16) -> Vec<u8> {
    let pcm_guid = b"\x01\0\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";
    [&plain(0xFFFE, channels, 16_000, bytes, 8 * bytes)[..], &[22, 0, bits as u8, 0, 0, 0, 0, 0], pcm_guid].concat()
}

fn wav(before: &[u8], format: &[u8], samples: &[u8], after: &[u8]) -> Vec<u8> {
    chunk("RIFF", &[b"WAVE", before, &chunk("fmt ", format), &chunk("data", samples), after].concat())
}

fn pcm16(samples: &[f32], rate: u32) -> Vec<u8> {
    wav(&[], &plain(PCM, 1, rate, 2, 16), &encode(samples, |sample| (sample as i16).to_le_bytes()), &[])
}

/// The file with a 32-bit number written over it at each offset.
fn patched(mut file: Vec<u8>, offsets: &[usize], value: u32) -> Vec<u8> {
    offsets.iter().for_each(|&offset| file[offset..offset + 4].copy_from_slice(&value.to_le_bytes()));
    file
}

fn rf64(samples: &[f32], claimed_bytes: u64) -> Vec<u8> {
    let sizes =
        chunk("ds64", &[72 + claimed_bytes, claimed_bytes, claimed_bytes / 2, 0].map(u64::to_le_bytes).concat()[..28]);
    patched([&b"RF64....WAVE"[..], &sizes, &pcm16(samples, 16_000)[12..]].concat(), &[4, 76], u32::MAX)
}

fn aiff(samples: &[f32], claimed_bytes: u32) -> Vec<u8> {
    let [form, frames, sound] = [claimed_bytes + 46, claimed_bytes / 2, claimed_bytes + 8].map(u32::to_be_bytes);
    let common = [&b"AIFFCOMM\0\0\0\x12\0\x01"[..], &frames, b"\0\x10\x40\x0C\xFA\0\0\0\0\0\0\0"].concat();
    [&b"FORM"[..], &form, &common, b"SSND", &sound, &[0; 8], &encode(samples, |sample| (sample as i16).to_be_bytes())]
        .concat()
}

/// The CRC that FLAC uses, of `bits` bits.
fn crc(bytes: &[u8], bits: u32, polynomial: u32) -> u32 {
    let step = |crc: u32, _| (crc << 1 ^ if crc >> (bits - 1) == 1 { polynomial } else { 0 }) & ((1 << bits) - 1);
    bytes.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte) << (bits - 8), step))
}

/// Verbatim frames of 4000 samples, after RFC 9639.
fn flac(samples: &[f32], claimed_samples: u64) -> Vec<u8> {
    let shape = (16_000 << 44 | 15 << 36 | claimed_samples).to_be_bytes();
    let mut file = [&b"fLaC\x80\0\0\x22\x0F\xA0\x0F\xA0\0\0\0\0\0\0"[..], &shape, &[0; 16]].concat();
    for (number, block) in (0..).zip(samples.chunks(4000)) {
        let mut frame = vec![0xFF, 0xF8, 0x70, 0x08, number, 0x0F, 0x9F];
        frame.extend([crc(&frame, 8, 0x07) as u8, 0x02]);
        frame.extend(encode(block, |sample| (sample as i16).to_be_bytes()));
        frame.extend((crc(&frame, 16, 0x8005) as u16).to_be_bytes());
        file.extend(frame);
    }
    file
}

fn with_channels(samples: &[f32], channels: u16, live: u16) -> Vec<u8> {
    let frame = |&sample: &f32| (0..channels).map(move |channel| if channel == live { sample } else { 0.0 });
    let interleaved: Vec<f32> = samples.iter().flat_map(frame).collect();
    wav(&[], &extensible(channels, 2, 16), &pcm16(&interleaved, 16_000)[44..], &[])
}

/// The sound in each format that holds it exactly.
fn formats(samples: &[f32]) -> Vec<Vec<u8>> {
    let (clean, bytes) = (pcm16(samples, 16_000), 2 * samples.len() as u32);
    let mono = |format: Vec<u8>, samples: Vec<u8>| wav(&[], &format, &samples, &[]);
    let shifted = |bits: u32| encode(samples, |sample| (sample << bits).to_le_bytes());
    let packed = encode(samples, |sample| [0, sample as u8, (sample >> 8) as u8]);
    let trailers = [chunk("LIST", b"INFO"), chunk("iXML", b"<BWFXML/> ")].concat();
    vec![
        mono(plain(PCM, 1, 16_000, 3, 24), packed.clone()),
        mono(extensible(1, 3, 24), packed),
        mono(extensible(1, 4, 24), shifted(16)),
        mono(plain(PCM, 1, 16_000, 4, 24), shifted(8)),
        mono(plain(PCM, 1, 16_000, 4, 32), shifted(16)),
        mono(plain(FLOAT, 1, 16_000, 4, 32), encode(samples, |sample| (sample as f32 / 32_768.0).to_le_bytes())),
        mono(plain(FLOAT, 1, 16_000, 8, 64), encode(samples, |sample| (f64::from(sample) / 32_768.0).to_le_bytes())),
        wav(&chunk("bext", &[0; 602]), &clean[20..36], &clean[44..], &trailers),
        rf64(samples, bytes.into()),
        aiff(samples, bytes),
        flac(samples, samples.len() as u64),
        with_channels(samples, 2, 0),
        with_channels(samples, 32, 0),
        clean,
    ]
}

#[test]
fn the_same_sound_gets_the_same_verdict_in_every_format() {
    let site = Site::new();
    for (fault, folder) in [(None, "fine"), (Some(Fault::Bearing), "worn")] {
        let files = formats(&sound(fault, 12));
        files.iter().enumerate().for_each(|(index, bytes)| site.put(format!("{folder}/{index:02}.wav"), bytes));
        let verdicts = site.verdicts(&format!("model {folder}"));
        assert_eq!(verdicts, vec![(verdicts[0].0, fault.is_some()); files.len()]);
    }
}

#[test]
fn a_recorder_that_lost_power_gets_its_score_and_a_note() {
    let (site, clean) = (Site::new(), pcm16(&sound(None, 12), 16_000));
    site.put("clean.wav", &clean);
    for (offsets, size, note) in [
        (&[4, 40][..], 0, "never finalised; read the 3.000 s"),
        (&[4, 40], u32::MAX, "never finalised; read the 3.000 s"),
        (&[4, 40], 32_000, "never finalised; read the 3.000 s"),
        (&[4], clean.len() as u32 - 20, "wrong file size"),
    ] {
        site.put("lost.wav", patched(clean.clone(), offsets, size));
        assert!(site.stethos("score model lost.wav", 0).1.contains(note), "{size}");
        assert_eq!(site.verdicts("model lost.wav"), site.verdicts("model clean.wav"));
    }
}

#[test]
fn a_higher_rate_moves_the_score_by_under_a_quarter_of_the_healthy_spread() {
    let site = Site::new();
    (20..32).for_each(|seed| site.put(format!("new/{seed}.wav"), pcm16(&sound(None, seed), 16_000)));
    let healthy = site.verdicts("model new");
    let scores = || healthy.iter().map(|verdict| verdict.0);
    let mean = scores().sum::<f64>() / 12.0;
    let spread = (scores().map(|score| (score - mean).powi(2)).sum::<f64>() / 11.0).sqrt();
    let audio = Audio::read(site.at("new/20.wav")).unwrap();
    for rate in [22_050, 32_000, 44_100, 48_000, 96_000, 192_000] {
        site.put(format!("rates/{rate}.wav"), pcm16(&audio.to_mono(Channel::default(), rate).unwrap(), rate));
    }
    for (score, anomalous) in site.verdicts("model rates") {
        assert!((score - healthy[0].0).abs() < spread / 4.0 && anomalous == healthy[0].1, "{score}: {healthy:?}");
    }
}

#[test]
fn what_would_look_like_a_fault_gets_no_score() {
    let (site, samples) = (Site::new(), sound(None, 12));
    let mut damaged = flac(&samples, 48_000);
    damaged[20_000] ^= 1;
    for (bytes, message) in [
        (with_channels(&samples, 2, 1), "--channel"),
        (pcm16(&samples, 8000), "8000 Hz"),
        (pcm16(&samples, 8000), "16000 Hz"),
        (damaged, "the file is damaged"),
        (flac(&samples[..40_000], 48_000), "the file is damaged"),
        (pcm16(&[0.0; 48_000], 16_000), "no signal"),
        (patched(aiff(&samples, 96_000), &[28], 0), "0 Hz"),
    ] {
        site.put("bad.wav", bytes);
        site.refuses("score model bad.wav", message);
    }
    Spectrogram::new(vec![-30.0; 128 * 94], 94).unwrap().write_npy(site.at("turned.npy")).unwrap();
    site.refuses("score model turned.npy", "transpose");
}

#[cfg(target_os = "linux")]
#[test]
fn folders_may_hold_any_names_and_clutter() {
    use std::os::unix::ffi::OsStrExt;

    let (site, clip) = (Site::new(), pcm16(&sound(None, 12), 16_000));
    let names = ["LOUD.WAV", "a b, \"c\".wav", "насос/泵.Wav", "one/same.wav", "two/same.wav"].map(str::as_bytes);
    for name in names.into_iter().chain([&b"caf\xE9.wav"[..]]) {
        site.put(Path::new("odd").join(OsStr::from_bytes(name)), &clip);
    }
    for name in ["._LOUD.WAV", ".DS_Store", "__MACOSX/a.wav", "notes.txt"] {
        site.put(format!("odd/{name}"), "junk");
    }
    std::os::unix::fs::symlink("..", site.at("odd/one/loop")).unwrap();
    fs::create_dir(site.at("empty")).unwrap();

    assert_eq!(site.verdicts("model odd").len(), 6);
    assert!(site.stethos("score model odd", 0).1.contains("found 6 clips, and skipped 1 other file"));
    assert!(site.stethos("fit train odd -o other", 0).1.contains("18 files (1 skipped)"));
    site.refuses("score model empty", "empty: ");
}

#[test]
fn every_kind_of_log_gives_the_clean_logs_score() {
    let (site, clip) = (Site::new(), pcm16(&sound(None, 12), 16_000));
    (0..12).for_each(|seed| site.put(format!("tracks/{seed}.txt"), "0.250000\t2.500000\trun\n"));
    site.stethos("fit train --activity tracks -o labelled", 0);
    let bext = [&[0; 320][..], b"2027-04-0308:00:00", &[0; 264]].concat();
    site.put("a.wav", &clip);
    site.put("stamped.wav", wav(&chunk("bext", &bext), &clip[20..36], &clip[44..], &[]));
    site.put("log", "file,start,end\na.wav,0.5,1.25\na.wav,2,3\n");
    let clean = site.verdicts("labelled a.wav --activity log");
    assert_ne!(clean, site.verdicts("labelled a.wav"));

    let dated = "Time;State\n03/04/2027 08:00:00,5;RUN\n03/04/2027 08:00:01,25;STOP\n03/04/2027 08:00:02;RUN\n";
    let in_utc = "start,end\n2027-04-03T13:00:02Z,\n2027-04-03T13:00:00.5Z,2027-04-03T13:00:01.25Z\n";
    for (log, arguments) in [
        ("time,state\n0.5,1\n1.25,0\n2,1\n", "a.wav"),
        ("0.500000\t1.250000\t\n2.000000\t3.000000\t\n", "a.wav"),
        ("start,end\n08:00:00.500,08:00:01.250\n08:00:02,09:00:00\n", "stamped.wav"),
        (dated, "a.wav --start 2027-03-04T08:00:00 --date-order mdy"),
        (dated, "stamped.wav --date-order dmy"),
        (in_utc, "stamped.wav --utc-offset -05:00"),
    ] {
        site.put("log", format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_eq!(site.verdicts(&format!("labelled --activity log {arguments}")), clean, "{log}");
    }
    site.refuses("score labelled --activity log stamped.wav", "--utc-offset");
    site.put("log", dated);
    site.refuses("score labelled --activity log stamped.wav", "--date-order dmy");
    site.refuses("score labelled --activity log a.wav --date-order dmy", "--start");
    site.refuses("score labelled --activity log train --start 08:00:00", "for 12 recordings");
}

#[test]
fn detecting_activity_tells_of_faulty_and_silent_files() {
    let site = Site::new();
    (0..12).for_each(|seed| site.put(format!("train/{seed}.csv"), "start,end\n1,2\n"));
    site.stethos("fit train --activity train --method activity --epochs 1 --bands 16 -o listener", 0);
    site.put("new/lost.wav", patched(pcm16(&sound(None, 12), 16_000), &[4, 40], 0));
    site.put("new/silent.wav", pcm16(&[0.0; 48_000], 16_000));
    let (log, notes) = site.stethos("activity listener new", 1);
    assert!(log.contains("lost.wav") && !log.contains("silent.wav"), "{log}");
    assert!(notes.contains("never finalised") && notes.contains("silent.wav: no signal"), "{notes}");
}

#[cfg(target_os = "linux")]
#[test]
fn headers_that_claim_gigabytes_fit_in_256_megabytes() {
    let (site, samples) = (Site::new(), sound(None, 12));
    let array = b"\x93NUMPY\x01\0\x46\0{'descr': '<f4', 'fortran_order': False, 'shape': (900000000, 128), }\n";
    for (name, bytes, status) in [
        ("data.wav", patched(pcm16(&samples, 16_000), &[4, 40], 4_000_000_000), 0),
        ("format.wav", patched(pcm16(&samples, 16_000), &[16], 4_000_000_000), 1),
        ("long.wav", rf64(&samples, 1 << 60), 0),
        ("long.aiff", aiff(&samples, 4_000_000_000), 0),
        ("long.flac", flac(&samples, 1 << 35), 1),
        ("long.npy", array.to_vec(), 1),
    ] {
        site.put(name, bytes);
        let line = format!("ulimit -d 262144 && ulimit -v 262144 && exec \"$0\" score model {name} --threads 1");
        let (_, notes) = site.execute(Command::new("sh").args(["-c", &line, STETHOS]), status);
        assert!(notes.contains(name), "{notes}");
    }
    site.put("huge", [&(90u64 << 30).to_le_bytes()[..], b"{}"].concat());
    site.execute(
        Command::new("sh").args(["-c", "ulimit -v 262144 && exec \"$0\" inspect huge --threads 1", STETHOS]),
        1,
    );
}
