//! Benchmarks on simulated trees in each year's layout.

use std::fs;
use std::path::{Path, PathBuf};

use approx::assert_abs_diff_eq;
use stethos::bench::{Benchmark, Format, Results};
use stethos::eval::{Edition, Layout, evaluate_submission};
use stethos::{Error, Stage};

use super::*;

struct Tree(tempfile::TempDir);

impl Tree {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `#` in the name stands for each number.
    fn add(&self, name: &str, numbers: Range<u64>, faulty: bool) {
        let machine = fan().with_severity(6.0);
        for number in numbers {
            let path = self.path("data").join(name.replace('#', &format!("{number:04}")));
            let seed = name.bytes().map(u64::from).sum::<u64>() * 100 + number;
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            let samples = machine.record_in_factory(1.0, faulty.then_some(Fault::Bearing), seed).samples;
            stethos::audio::write_wav_16(path, &samples, RATE).unwrap();
        }
    }

    /// `LABEL` and `DOMAIN` in the names stand for each.
    fn add_machine(&self, train: &str, test: &str) {
        for (domain, count) in [("source", 6), ("target", 2)] {
            self.add(&train.replace("DOMAIN", domain), 0..count, false);
            for label in ["normal", "anomaly"] {
                self.add(&test.replace("DOMAIN", domain).replace("LABEL", label), 0..3, label == "anomaly");
            }
        }
    }

    fn add_2020(&self, machine: &str) {
        self.add_machine(&format!("{machine}/train/normal_id_00_#.wav"), &format!("{machine}/test/LABEL_id_00_#.wav"));
    }

    fn benchmark(&self) -> Benchmark {
        Benchmark::new(self.path("data"), self.path("out")).unwrap()
    }

    fn submitted(&self) -> Vec<String> {
        let names = fs::read_dir(self.path("out/profile"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|name| name.ends_with(".csv")).collect();
        names.sort();
        names
    }

    fn check_official_score(&self, results: &Results, truth: Option<&Path>) {
        let official = evaluate_submission(self.path("out/profile"), truth).unwrap().official_score.unwrap();
        assert_abs_diff_eq!(results.standings[0].summary.official_score.unwrap().mean, official, epsilon = 1e-12);
        assert!(official > 0.7 && results.failures.is_empty(), "{official}");
    }
}

const TRAIN: &str = "section_00_DOMAIN_train_normal_#_pat_01.wav";

#[test]
fn each_years_development_set_gets_its_files_and_its_score() {
    let since_2022 = ["anomaly_score_fan_section_00_test.csv", "decision_result_fan_section_00_test.csv"];
    let of_2021 = ["anomaly_score", "decision_result"]
        .map(|kind| ["source", "target"].map(|domain| format!("{kind}_fan_section_00_{domain}_test.csv")));
    let of_2021: Vec<&str> = of_2021.as_flattened().iter().map(String::as_str).collect();
    for (year, folder, test, edition, files) in [
        (2020, "dev_data/fan", "test/LABEL_id_00_#.wav", Edition::Dcase2020, &["anomaly_score_fan_id_00.csv"][..]),
        (2021, "dev_data/fan", "DOMAIN_test/section_00_DOMAIN_test_LABEL_#.wav", Edition::Dcase2021, &of_2021),
        (2022, "fan", "test/section_00_DOMAIN_test_LABEL_#_m-n_W.wav", Edition::Dcase2022, &since_2022),
        (2023, "dev_data/raw/fan", "test/section_00_DOMAIN_test_LABEL_#_m-n_W.wav", Edition::Dcase2022, &since_2022),
        (2024, "dev_fan/fan", "test/section_00_DOMAIN_test_LABEL_#_noAttribute.wav", Edition::Dcase2022, &since_2022),
        (2025, "fan", "test/section_00_DOMAIN_test_LABEL_#_noAttribute.wav", Edition::Dcase2022, &since_2022),
    ] {
        let (tree, train) = (Tree::new(), if year == 2020 { "normal_id_00_#.wav" } else { TRAIN });
        tree.add_machine(&format!("{folder}/train/{train}"), &format!("{folder}/{test}"));
        tree.add("fan/supplemental/section_00_machine_#_x.wav", 0..u64::from(year == 2025), true);
        let benchmark = tree.benchmark();
        let (dataset, results) = (benchmark.dataset(), benchmark.run().unwrap());
        assert_eq!((dataset.layout, dataset.machines.len(), dataset.strays.len()), (Layout::Dcase(edition), 1, 0));
        assert_eq!(dataset.machines[0].train.len(), if year == 2020 { 6 } else { 8 });
        assert_eq!(tree.submitted(), files, "{year}");
        tree.check_official_score(&results, None);
    }
}

#[test]
fn mimii_is_split_as_its_baseline_does_and_noise_levels_stay_apart() {
    let tree = Tree::new();
    for level in ["0dB", "6dB"] {
        tree.add(&format!("{level}/fan/id_00/normal/#.wav"), 0..9, false);
        tree.add(&format!("{level}/fan/id_00/abnormal/#.wav"), 0..3, true);
    }
    let benchmark = tree.benchmark();
    let machine = &benchmark.dataset().machines[0];
    assert_eq!((machine.train.len(), machine.test.len()), (6, 6));
    assert_eq!(machine.train[0].name, Path::new("id_00/normal/0003.wav"));
    tree.check_official_score(&benchmark.run().unwrap(), None);
    assert_eq!(tree.submitted(), ["anomaly_score_0dB_fan_id_00.csv", "anomaly_score_6dB_fan_id_00.csv"]);
}

#[test]
fn an_evaluation_set_gives_a_submission_and_with_its_truth_a_score() {
    let tree = Tree::new();
    tree.add_machine(&format!("eval_train/fan/train/{TRAIN}"), "unused/validation/LABEL_#.wav");
    tree.add("eval_test/fan/test/section_00_#.wav", 0..4, false);
    tree.add("eval_test/fan/test/section_00_#.wav", 4..8, true);
    let blind = tree.benchmark().run().unwrap();
    assert_eq!((blind.standings.len(), blind.caveats.len(), tree.submitted().len()), (0, 1, 2));

    let write_truth = |kind: &str, numbers: &[u64], value: fn(u64) -> u64| {
        let rows: String =
            numbers.iter().map(|&number| format!("section_00_{number:04}.wav,{}\n", value(number))).collect();
        fs::create_dir_all(tree.path(kind)).unwrap();
        fs::write(tree.path(kind).join("ground_truth_fan_section_00_test.csv"), rows).unwrap();
        tree.benchmark().truth(tree.path("")).run()
    };
    assert!(write_truth("ground_truth_domain", &[0, 1, 2, 3, 4, 5, 6, 7], |number| number % 2).is_err());
    let results = write_truth("ground_truth_data", &[7, 0, 6, 1, 5, 2, 4, 3], |number| number / 4).unwrap();
    tree.check_official_score(&results, Some(&tree.path("")));
    for (numbers, message) in [
        (&[0, 1, 2, 3, 4, 5, 6][..], "has no row"),
        (&[0, 0, 1, 2, 3, 4, 5, 6, 7], "more than once"),
        (&[0, 1, 2, 3, 4, 5, 6, 7, 8], "not among"),
    ] {
        assert!(
            write_truth("ground_truth_data", numbers, |number| number / 4).unwrap_err().to_string().contains(message)
        );
    }
    let one_class = write_truth("ground_truth_data", &[0, 1, 2, 3, 4, 5, 6, 7], |_| 0).unwrap();
    assert!(
        one_class.standings[0].summary.official_score.is_none() && one_class.table(Format::Csv).contains("undefined")
    );
}

#[test]
fn an_interrupted_run_goes_on_but_nothing_of_other_settings_or_clips_is_reused() {
    let tree = Tree::new();
    ["fan", "pump"].into_iter().for_each(|machine| tree.add_2020(machine));
    let stop_at_pump = |event: Event| match event {
        Event::Notice(notice) if notice.starts_with("pump") => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let stopped = tree.benchmark().settings(Detector::builder().on_event(stop_at_pump)).run();
    assert!(matches!(stopped, Err(Error::Cancelled)));
    let pending =
        |benchmark: Benchmark| benchmark.pending().unwrap().into_iter().map(|task| task.machine).collect::<Vec<_>>();
    assert_eq!(pending(tree.benchmark()), ["pump"]);
    let resumed = tree.benchmark().run().unwrap();
    assert_eq!(resumed, Benchmark::new(tree.path("data"), tree.path("fresh")).unwrap().run().unwrap());

    assert_eq!(pending(tree.benchmark().settings(Detector::builder().bands(64))), ["fan", "pump"]);
    assert_eq!(
        pending(tree.benchmark().settings(Detector::builder().denoiser(stethos::Denoiser::classical()))).len(),
        2
    );
    let old = tree.benchmark().run_task(&tree.benchmark().tasks()[0]).unwrap();
    tree.add("fan/train/normal_id_00_#.wav", 0..1, true);
    assert_eq!(pending(tree.benchmark()), ["fan"]);
    assert!(matches!(tree.benchmark().record(&old), Err(Error::ForeignOutcome { .. })));
}

#[test]
fn a_failed_machine_keeps_the_others_and_leaves_no_stale_file_or_total() {
    let tree = Tree::new();
    ["=fan|<b>", "pump"].into_iter().for_each(|machine| tree.add_2020(machine));
    assert_eq!(tree.benchmark().run().unwrap().failures, []);
    fs::write(tree.path("data/pump/test/normal_id_00_0001.wav"), "not sound").unwrap();
    let results = tree.benchmark().run().unwrap();
    assert!(results.failures.len() == 1 && results.failures[0].reason.contains("normal_id_00_0001.wav"));
    assert_eq!(tree.submitted(), ["anomaly_score_=fan|<b>_id_00.csv"]);
    let summary = &results.standings[0].summary;
    assert!(summary.official_score.is_none() && summary.rows.len() == 2 && summary.rows[0].auc.is_some());
    assert!(
        results.table(Format::Csv).contains(",./=fan|<b>,") && results.table(Format::Markdown).contains(r"=fan\|\<b\>")
    );
}

#[test]
fn files_that_no_benchmark_wrote_are_spared() {
    for name in ["out/profile/anomaly_score_fan_id_00.csv", "out/results.csv"] {
        let tree = Tree::new();
        tree.add_2020("fan");
        fs::create_dir_all(tree.path("out/profile")).unwrap();
        fs::write(tree.path(name), "mine").unwrap();
        assert!(matches!(tree.benchmark().run().unwrap_err().cause(), Error::ForeignOutput));
        assert_eq!(fs::read_to_string(tree.path(name)).unwrap(), "mine");
    }
}

#[test]
fn a_later_run_removes_only_its_own_files_and_one_that_fails_removes_none() {
    let tree = Tree::new();
    tree.add_2020("fan");
    tree.benchmark().seeds(0..2).run().unwrap();
    fs::write(tree.path("out/profile/anomaly_score_mine_id_00.csv"), "mine").unwrap();
    tree.benchmark().run().unwrap();
    assert!(!tree.path("out/profile/seed-1/anomaly_score_fan_id_00.csv").exists());
    assert_eq!(tree.benchmark().settings(Detector::builder().sample_rate(48_000)).run().unwrap().failures.len(), 1);
    assert_eq!(tree.submitted(), ["anomaly_score_fan_id_00.csv", "anomaly_score_mine_id_00.csv"]);
}

#[cfg(unix)]
#[test]
fn what_is_amiss_in_a_download_is_named_and_spoils_no_other_score() {
    let tree = Tree::new();
    tree.add_2020("dev_data/fan");
    tree.add("dev_data/fan/test/noise#.wav", 0..1, false);
    tree.add("dev_data/fan/train/extra/normal_id_00_#.wav", 0..1, false);
    tree.add("dev_data/fan/train/normal_id_02_#.wav", 0..4, false);
    tree.add("eval_data/pump/train/normal_id_01_#.wav", 0..4, false);
    tree.add("eval_data/fan/train/normal_id_01_#.wav", 0..4, false);
    tree.add("eval_data/fan/test/id_01_#.wav", 0..1, false);
    std::os::unix::fs::symlink("gone", tree.path("data/eval_data/fan/test/id_01_0001.wav")).unwrap();
    let fan = tree.path("data/dev_data/fan");
    fs::copy(fan.join("train/normal_id_00_0000.wav"), fan.join("test/normal_id_00_0009.wav")).unwrap();

    let results = tree.benchmark().run().unwrap();
    assert!(results.failures.len() == 1 && results.failures[0].task.machine == "eval_data/fan");
    assert!(results.standings.len() == 1 && results.standings[0].summary.official_score.is_some());
    let text = results.table(Format::Text);
    for part in
        ["left out: 2", "dev_data/fan id_02, eval_data/pump id_01", "normal_id_00_0009.wav of", "without the truth: 1"]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn clips_are_decoded_once_for_all_fits_with_the_same_results() {
    let tree = Tree::new();
    tree.add_2020("fan");
    let alone: Vec<_> =
        (0..2).map(|seed| tree.benchmark().seeds([seed])).map(|one| one.run_task(&one.tasks()[0]).unwrap()).collect();
    let data = tree.path("data");
    let empty_the_files = move |event: Event| {
        if let Event::Progress { stage: Stage::Scoring, .. } = event {
            // The headers stay, which set the window.
            for path in stethos::find_files([&data]).paths() {
                let mut bytes = fs::read(path).unwrap();
                bytes[100..].fill(0);
                fs::write(path, bytes).unwrap();
            }
        }
        ControlFlow::Continue(())
    };
    let shared = tree.benchmark().seeds(0..2).settings(Detector::builder().on_event(empty_the_files));
    let results = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| shared.run()).unwrap();
    alone.iter().for_each(|outcome| shared.record(outcome).unwrap());
    assert!(results.failures.is_empty() && results == shared.finish(Vec::new()).unwrap());
}
