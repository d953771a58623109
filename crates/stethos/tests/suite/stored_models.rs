//! Files that earlier releases wrote.

use std::path::{Path, PathBuf};

use approx::assert_relative_eq;
use stethos::{ActivityLog, Denoiser, Device, Registry};

use super::*;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/models").join(name)
}

/// Checks each model against the scores of the release that wrote it, and gives the methods.
fn check_scores(device: Device) -> Vec<String> {
    let log = ActivityLog::read(stored("activity.csv")).unwrap();
    let check = |line: &str| {
        let [model, file, score, threshold, anomalous, p_value] = line.split(',').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let detector = Detector::load(stored(model)).unwrap().on(device).unwrap();
        let clip = Clip::file(stored(file)).with_activity(log.activity(stored(file)).unwrap());
        let verdict = detector.score(&clip).unwrap();
        println!("{model} {file}");
        assert_relative_eq!(verdict.score, score.parse().unwrap(), epsilon = 1e-4, max_relative = 1e-4);
        assert_eq!(
            (verdict.threshold, verdict.anomalous, verdict.p_value),
            (threshold.parse().unwrap(), anomalous == "true", p_value.parse().ok())
        );
        detector.method()
    };
    std::fs::read_to_string(stored("scores.csv")).unwrap().lines().skip(1).map(check).collect()
}

#[test]
fn a_stored_model_of_every_method_scores_as_it_did() {
    let methods = check_scores(Device::Cpu);
    for name in Registry::default().names() {
        assert!(methods.contains(&name), "{name} has no stored model");
    }
}

#[test]
fn the_code_that_a_gpu_runs_gives_the_same_scores() {
    check_scores(Device::PlainCpu);
}

#[test]
fn a_stored_profile_can_still_be_updated_and_a_stored_denoiser_is_whole() {
    let mut detector = Detector::load(stored("profile.stethos")).unwrap();
    detector.update(clips(&drive(), None, 20..24)).unwrap();
    assert_eq!(detector.calibrations().next().unwrap().1.trained_on, 20);

    let (alone, detector) = (stored("deep-xi.denoiser"), stored("per-section-denoised.stethos"));
    let (alone, detector, sound) =
        (Denoiser::load(alone).unwrap(), Detector::load(detector).unwrap(), sound(&fan(), 1.0, 0));
    assert_eq!(
        alone.apply(&sound, RATE).unwrap(),
        detector.front_end().denoiser().unwrap().apply(&sound, RATE).unwrap()
    );
}
