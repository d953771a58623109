//! Real recordings, from the folder that `STETHOS_DATA` names.

use std::path::PathBuf;

use stethos::eval::{ScoredClip, evaluate_clips};
use stethos::find_files;

use super::*;

fn data(set: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("STETHOS_DATA").expect("STETHOS_DATA")).join(set)
}

/// The AUC, the pAUC and the number of false alarms.
fn trial(builder: DetectorBuilder, set: &str, name_part: &str) -> (f64, f64, usize) {
    let folder = data(set);
    let clips = |split| {
        find_files([folder.join(split)])
            .paths()
            .filter(|path| path.to_str().unwrap().contains(name_part))
            .map(Clip::file)
            .collect::<Vec<_>>()
    };
    let detector = builder.fit(clips("train")).unwrap();
    let score = |clip: &Clip| {
        detector
            .score(clip)
            .map(|verdict| ScoredClip::new(clip.path().unwrap(), verdict.score, Some(verdict.anomalous)))
            .unwrap()
    };
    let report = evaluate_clips(&clips("test").iter().map(score).collect::<Vec<_>>()).unwrap();
    (report.metrics.auc.unwrap(), report.metrics.pauc.unwrap(), report.counts.false_alarms.unwrap())
}

#[test]
#[ignore = "needs STETHOS_DATA"]
fn the_default_meets_its_targets_on_the_cars_and_the_valve() {
    let cars = ["id_01", "id_02", "id_03"].map(|car| trial(Detector::builder(), "dcase2020-logmel/ToyCar", car));
    let (auc, pauc, false_alarms) =
        cars.iter().fold((0.0, 0.0, 0), |sum, car| (sum.0 + car.0 / 3.0, sum.1 + car.1 / 3.0, sum.2 + car.2));
    assert!(auc >= 0.96 && pauc >= 0.88 && false_alarms <= 6, "{cars:?}");
    let valve = trial(Detector::builder(), "dcase2023/valve", "");
    assert!(valve.0 >= 0.94 && valve.1 >= 0.85 && valve.2 <= 2, "{valve:?}");
}

#[cfg(feature = "networks")]
#[test]
#[ignore = "needs STETHOS_DATA"]
fn the_autoencoder_matches_pytorch_on_the_cars() {
    let builder = || Detector::builder().method("autoencoder").threshold(stethos::ThresholdRule::Gamma);
    let mean: f64 =
        ["id_01", "id_02", "id_03"].iter().map(|car| trial(builder(), "dcase2020-logmel/ToyCar", car).0 / 3.0).sum();
    approx::assert_abs_diff_eq!(mean, 0.807, epsilon = 0.03);
}

#[test]
#[ignore = "needs STETHOS_DATA"]
fn the_benchmark_recognises_dcase_2020_and_2023_and_mimii() {
    for (set, layout, rows, least) in [
        ("dcase2020-logmel", "DCASE 2020", 5, 0.92),
        ("dcase2023", "DCASE 2022 or later", 5, 0.9),
        ("mimii", "MIMII", 13, 0.75),
    ] {
        let output = tempfile::tempdir().unwrap();
        let results = stethos::bench::Benchmark::new(data(set), output.path()).unwrap().run().unwrap();
        let summary = &results.standings[0].summary;
        assert_eq!((results.record.layout.to_string(), summary.rows.len()), (layout.to_owned(), rows));
        let official = stethos::eval::evaluate_submission(output.path(), None).unwrap().official_score.unwrap();
        assert!(official > least && official == summary.official_score.unwrap().mean, "{set}: {official}");
    }
}
