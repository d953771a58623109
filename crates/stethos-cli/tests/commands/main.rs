//! The binary, as a user runs it.
#![cfg(test)]

mod bench;
#[cfg(unix)]
mod faults;

use std::fs;
use std::process::{Command, Stdio};

use approx::assert_abs_diff_eq;
use serde_json::Value;
use stethos::audio::{Audio, mean_power, write_wav};
use stethos::{Activity, ActivityLog, Spectrogram};
use stethos_sim::{Factory, Fault, Kind, Machine, factory_noise};

struct Folder(tempfile::TempDir);

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    /// Twelve healthy clips in `train`, a healthy and a faulty one in `test`, their `log.csv`, and `noise.wav`.
    fn new() -> Self {
        let (folder, mut log) = (Self(tempfile::tempdir().unwrap()), ActivityLog::new());
        let machine = Machine::new(Kind::Intermittent, 0).with_severity(10.0);
        let tests = [("test/normal.wav".to_owned(), None), ("test/anomaly.wav".to_owned(), Some(Fault::Bearing))];
        for (seed, (name, fault)) in (0..).zip((0..12).map(|index| (format!("train/{index}.wav"), None)).chain(tests)) {
            let recording = machine.record_in_factory(4.0, fault, seed);
            folder.write(&name, &recording.samples, 16_000);
            log.insert(
                folder.path(&name),
                Activity::new(recording.active.into_iter().map(|(start, end)| start..end)).unwrap(),
            );
        }
        log.write(folder.path("log.csv")).unwrap();
        folder.write("noise.wav", &factory_noise(Factory::B, 9.0, 0), 16_000);
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, samples: &[f32], rate: u32) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        write_wav(self.path(name), samples, rate).unwrap();
    }

    fn samples(&self, name: &str) -> Vec<f32> {
        Audio::read(self.path(name)).unwrap().channel(0).unwrap().to_vec()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stethos"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), out, err }
    }

    fn succeed(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, 0, "{line}: {}", outcome.err);
        outcome.out
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --format json"))).unwrap()
    }

    fn fail(&self, line: &str, message: &str) -> Outcome {
        let outcome = self.run(line);
        assert!(outcome.status == 1 && outcome.err.contains(message), "{line}: {}: {}", outcome.status, outcome.err);
        outcome
    }
}

#[test]
fn the_demo_finds_its_faults_and_spares_a_users_files() {
    let folder = Folder::new();
    let table = folder.succeed("demo -o demo");
    assert_eq!(table.lines().skip(1).filter(|row| row.contains("anomaly_") == row.contains("ANOMALOUS")).count(), 12);
    folder.succeed("demo -o demo");
    folder.fail("demo -o .", "is not the demo's");
}

#[test]
fn fit_score_eval_inspect_and_update() {
    let folder = Folder::new();
    assert!(folder.run("fit train -o model --threads 1").err.contains("can promise only 7.7%"));
    let csv = folder.succeed("score model test --format csv");
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0][..4], ["file", "score", "threshold", "anomalous"]);
    assert_eq!(
        [rows[1][0], rows[1][3], rows[2][0], rows[2][3]],
        ["test/anomaly.wav", "true", "test/normal.wav", "false"]
    );
    assert_eq!(folder.json("score model test/anomaly.wav")[0]["score"].to_string(), rows[1][1]);
    assert_eq!(folder.json("score model test/anomaly.wav --windows")[0]["end"], 4.0);
    fs::write(folder.path("scores.csv"), &csv).unwrap();
    assert_eq!(folder.json("eval scores.csv")["auc"], 1.0);

    assert_eq!(folder.run("score model test --fail-on-anomaly").status, 3);
    assert_eq!(folder.run("score model test/normal.wav --fail-on-anomaly").status, 0);
    assert_eq!(folder.run("fit train -o model --false-alarm-rate 5").status, 2);
    assert_eq!(folder.run("fit train -o model --method none").status, 2);

    folder.succeed("mix train --noise noise.wav --snr 0 -o louder");
    folder.succeed("update model louder");
    assert_eq!(folder.json("inspect model")["models"][0]["trained_on"], 24);
    assert!(folder.succeed("completions bash").contains("--false-alarm-rate"));
}

#[test]
fn bad_files_are_named_and_the_rest_is_still_done() {
    let folder = Folder::new();
    fs::write(folder.path("train/text.wav"), "not sound").unwrap();
    folder.write("train/short.wav", &[0.1; 900], 16_000);
    let mut with_nan = fs::read(folder.path("train/0.wav")).unwrap();
    with_nan.last_chunk_mut::<4>().unwrap().copy_from_slice(&f32::NAN.to_le_bytes());
    fs::write(folder.path("train/nan.wav"), with_nan).unwrap();

    folder.fail("fit train -o model", "12 files (3 skipped)");
    let outcome = folder.fail("score model train --format csv --fail-on-anomaly", "train/short.wav: too short");
    assert!(outcome.err.contains("train/text.wav: not a WAV") && outcome.err.contains("train/nan.wav: the sample at"));
    assert_eq!(outcome.out.lines().count(), 1 + 12);

    let model = fs::read(folder.path("model")).unwrap();
    folder.fail("fit train/text.wav -o model", "no usable clip");
    folder.fail("fit train --method activity -o model", "--activity");
    folder.fail("update model train/1.wav", "at least 3");
    assert!(fs::read(folder.path("model")).unwrap() == model);
}

#[test]
fn a_data_sets_test_clips_are_not_learned() {
    let folder = Folder::new();
    fs::remove_file(folder.path("noise.wav")).unwrap();
    assert!(folder.run("fit . -o all").err.contains("left out 2 files"));
    folder.succeed("fit train train/0.wav -o model");
    assert!(fs::read(folder.path("all")).unwrap() == fs::read(folder.path("model")).unwrap());
}

#[test]
fn nothing_overwrites_an_input_or_another_output() {
    let folder = Folder::new();
    folder.write("other/0.wav", &[0.1; 16_000], 16_000);
    for line in [
        "fit train -o train/0.wav",
        "fit train -o noise.wav",
        "fit train --activity log.csv -o log.csv",
        "features noise.wav -o ./noise.wav",
        "mix train --noise noise.wav --snr 0 -o train",
        "denoise apply classical train -o train/../train",
    ] {
        folder.fail(line, "would be overwritten");
    }
    folder.fail("denoise apply classical train other -o out", "would both be written");
}

#[cfg(unix)]
#[test]
fn names_stay_text_and_a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.succeed("fit train -o model");
    for name in ["=1+1,\"x\".wav", "\u{1b}[31m.wav"] {
        fs::copy(folder.path("train/0.wav"), folder.path(name)).unwrap();
    }
    assert!(folder.succeed("score model =1+1,\"x\".wav --format csv").contains("\n\"./=1+1,\"\"x\"\".wav\","));
    assert!(folder.succeed("score model \u{1b}[31m.wav").contains("\\u{1b}[31m.wav"));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        folder.command("score model train --format csv").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_log_mel_file_scores_like_its_recording() {
    let folder = Folder::new();
    folder.succeed("fit train -o model");
    folder.succeed("features test/normal.wav -o normal.npy");
    assert_eq!(Spectrogram::read_npy(folder.path("normal.npy")).unwrap().frames(), 126);
    assert_eq!(
        folder.json("score model normal.npy")[0]["score"],
        folder.json("score model test/normal.wav")[0]["score"]
    );
}

#[test]
fn mixing_keeps_the_ratio_and_the_log_and_the_detected_log_reads_back() {
    let folder = Folder::new();
    folder.succeed("mix train --noise noise.wav --snr -6 --activity log.csv -o mixed");
    folder.succeed("mix test --noise noise.wav --snr -6 --activity log.csv --reference train -o mixed");
    let signal: Vec<f32> = (0..12).flat_map(|index| folder.samples(&format!("train/{index}.wav"))).collect();
    for (clean, mixed) in [("train/3.wav", "mixed/3.wav"), ("test/anomaly.wav", "mixed/anomaly.wav")] {
        let noise: Vec<f32> =
            folder.samples(mixed).iter().zip(folder.samples(clean)).map(|(mixed, clean)| mixed - clean).collect();
        assert_abs_diff_eq!(10.0 * (mean_power(&signal) / mean_power(&noise)).log10(), -6.0, epsilon = 1e-3);
    }
    folder.succeed("fit mixed --activity mixed/activity.csv --method activity --epochs 1 --bands 16 -o model");
    folder.fail("score model test", "--activity");
    folder.fail("score model noise.wav --activity log.csv", "no row for noise.wav");
    fs::write(folder.path("heard.csv"), folder.succeed("activity model test")).unwrap();
    folder.succeed("activity model test -o logs/heard.csv");
    assert_eq!(
        folder.succeed("score model test --activity heard.csv"),
        folder.succeed("score model test --activity logs/heard.csv")
    );
}

#[test]
fn denoising_keeps_each_files_rate_and_length() {
    let folder = Folder::new();
    folder.write("in/cd.flac.wav", &factory_noise(Factory::A, 3.0, 0)[..44_101], 44_100);
    folder.write("in/silence.wav", &[0.0; 5000], 16_000);
    folder.succeed("denoise fit train --noise noise.wav --epochs 1 --blocks 1 --width 64 -o denoiser");
    for denoiser in ["denoiser", "classical"] {
        folder.succeed(&format!("denoise apply {denoiser} in -o out"));
        assert_eq!(
            (folder.samples("out/cd.flac.wav").len(), Audio::read(folder.path("out/cd.flac.wav")).unwrap().rate()),
            (44_101, 44_100)
        );
        assert_eq!(folder.samples("out/silence.wav"), [0.0; 5000]);
    }
    folder.fail("denoise fit train --noise in/silence.wav -o other", "in/silence.wav: the noise is digital silence");
    folder.fail("fit train --denoiser denoiser --sample-rate 8000 -o model", "trained at 16000 Hz");
    folder.fail("score denoiser test", "holds no detector");
}
