//! Small submissions, whose figures can be counted by hand.

use std::fs;
use std::path::Path;

use approx::assert_abs_diff_eq;
use stethos_eval::{
    Edition, Error, ScoredClip, SectionScores, evaluate_clips, evaluate_sections, evaluate_submission, write_submission,
};
use tempfile::{TempDir, tempdir};

const SCORES: &str = "team/anomaly_score_fan_section_03_test.csv";
const LABELS: &str = "ground_truth_data/ground_truth_fan_section_03_test.csv";
const DOMAINS: &str = "ground_truth_domain/ground_truth_fan_section_03_test.csv";

fn section(machine: &str, section: &str, clips: &[(&str, f64)]) -> SectionScores {
    let clips = clips.iter().map(|&(file, score)| ScoredClip::new(file, score, Some(score > 2.5)));
    SectionScores { machine: machine.into(), section: section.into(), clips: clips.collect() }
}

/// Each domain is ranked perfectly, but the target's normal clip outscores the source's anomaly.
fn shifted() -> SectionScores {
    let clips = [
        ("x/section_00_target_test_anomaly_0000_a.wav", 4.0),
        ("x/section_00_source_test_normal_0000_a.wav", 1.0),
        ("x/section_00_source_test_anomaly_0000_a.wav", 2.125),
        ("x/section_00_target_test_normal_0000_a.wav", 3.0),
    ];
    section("Toy_Car", "section_00", &clips)
}

/// The harmonic mean of the AUCs 1 and 0.5, and the pAUC 14/19.
const SHIFTED_2022: f64 = 3.0 / (1.0 + 2.0 + 19.0 / 14.0);

/// The same scores under blind names, each file in an order of its own, then `changes`.
fn blind(changes: &[(&str, &str)]) -> std::io::Result<TempDir> {
    let folder = tempdir()?;
    let files = [(SCORES, "d,4 a,1 b,2 c,3"), (LABELS, "a,0 b,1 c,0 d,1"), (DOMAINS, "c,1 d,1 b,0 a,0")];
    for (name, rows) in files.iter().chain(changes) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, rows.split(' ').map(|row| format!("section_03_{row}\n")).collect::<String>())?;
    }
    Ok(folder)
}

#[test]
fn each_edition_has_its_own_rule_in_memory_and_on_disk() {
    for (edition, expected, files) in [(Edition::Dcase2021, 1.0, 4), (Edition::Dcase2022, SHIFTED_2022, 2)] {
        let report = evaluate_sections(edition, &[shifted()]).unwrap();
        assert_abs_diff_eq!(report.official_score.unwrap(), expected, epsilon = 1e-12);
        let folder = tempdir().unwrap();
        write_submission(folder.path().join("new"), edition, &shifted()).unwrap();
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), files);
        assert_eq!(evaluate_submission(folder.path(), None).unwrap(), report);
    }
    let rows = evaluate_clips(&shifted().clips).unwrap().rows;
    assert_eq!(rows.iter().map(|row| row.metrics.auc.unwrap()).collect::<Vec<_>>(), [0.75, 1.0, 0.5]);
}

#[test]
fn files_are_written_in_the_official_form() {
    let folder = tempdir().unwrap();
    let read = |prefix| fs::read_to_string(folder.path().join(format!("{prefix}_Toy_Car_section_00_source_test.csv")));
    let rows =
        |a, b| format!("section_00_source_test_anomaly_0000_a.wav,{a}\nsection_00_source_test_normal_0000_a.wav,{b}\n");
    let mut scores = shifted();
    write_submission(folder.path(), Edition::Dcase2021, &scores).unwrap();
    assert_eq!(read("anomaly_score").unwrap(), rows("2.125", "1"));
    assert_eq!(read("decision_result").unwrap(), rows("0", "0"));

    scores.clips.iter_mut().for_each(|clip| clip.flagged = None);
    write_submission(folder.path(), Edition::Dcase2021, &scores).unwrap();
    assert!(read("decision_result").is_err());
}

#[test]
fn machine_types_of_2020_weigh_the_same_and_may_be_labelled_by_folder() {
    let folder = tempdir().unwrap();
    for (machine, id, anomaly) in [("fan", "id_00", 2.0), ("fan", "id_02", 2.0), ("pump", "id_00", 1.0)] {
        let scores = section(machine, id, &[("normal/1.wav", 1.0), ("abnormal/1.wav", anomaly)]);
        write_submission(folder.path(), Edition::Dcase2020, &scores).unwrap();
    }
    let report = evaluate_submission(folder.path(), None).unwrap();
    assert_abs_diff_eq!(report.official_score.unwrap(), 0.75, epsilon = 1e-12);
    assert_eq!(report.means.arithmetic_mean.f1, None);
}

#[test]
fn truth_is_joined_by_name_and_domains_are_needed_for_the_official_score() {
    let folder = blind(&[(SCORES, "d.flac,4 a.flac,1 b.flac,2 c.flac,3")]).unwrap();
    let evaluate = || evaluate_submission(folder.path(), Some(folder.path())).unwrap();
    assert_abs_diff_eq!(evaluate().official_score.unwrap(), SHIFTED_2022, epsilon = 1e-12);
    fs::remove_dir_all(folder.path().join("ground_truth_domain")).unwrap();
    assert_eq!((evaluate().official_score, evaluate().means.arithmetic_mean.auc), (None, Some(0.75)));
}

#[test]
fn a_flawed_submission_is_refused_with_the_cause() {
    for (file, rows, message) in [
        (SCORES, "a,1 b,2 c,3", "line 4: section_03_d has no row in"),
        (SCORES, "e,0 a,1 b,2 c,3 d,4", "line 1: section_03_e has no row in"),
        (LABELS, "a,0 a,0", "line 2: section_03_a is listed more than once"),
        ("team/decision_result_fan_section_03_test.csv", "a,0 b,2 c,0 d,0", "line 2: decision is \"2\""),
        ("ground_truth_data/ground_truth_fan_section_04_test.csv", "a,0", "score_fan_section_04_test.csv is missing"),
        ("team/anomaly_score_fan_id_00.csv", "a,0", "different years"),
        ("team/anomaly_score_fan.csv", "a,0", "not a DCASE file name"),
        ("rival/anomaly_score_fan_id_00.csv", "a,0", "both hold a submission"),
    ] {
        let folder = blind(&[(file, rows)]).unwrap();
        let error = evaluate_submission(folder.path(), Some(folder.path())).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let error = evaluate_submission(blind(&[]).unwrap(), None).unwrap_err().to_string();
    assert!(error.contains("line 1: section_03_d has no label"), "{error}");
    assert!(matches!(evaluate_submission(tempdir().unwrap(), None), Err(Error::NoSubmission { .. })));
    assert!(matches!(evaluate_submission(Path::new("no such folder"), None), Err(Error::Io { .. })));
}

#[test]
fn what_could_not_be_read_back_is_not_written() {
    let folder = tempdir().unwrap();
    for (edition, scores) in [
        (Edition::Dcase2020, section("a/b", "id_00", &[("a.wav", 1.0)])),
        (Edition::Dcase2020, section("fan", "section_00", &[("a.wav", 1.0)])),
        (Edition::Dcase2020, section("fan", "id_00", &[("a.wav", f64::NAN)])),
        (Edition::Dcase2020, section("fan", "id_00", &[("a/id_00_1.wav", 1.0), ("b/id_00_1.wav", 2.0)])),
        (Edition::Dcase2021, section("fan", "section_00", &[("a.wav", 1.0)])),
    ] {
        assert!(write_submission(folder.path(), edition, &scores).is_err(), "{scores:?}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
