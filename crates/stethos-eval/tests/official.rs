//! Every figure that the official evaluators print for three whole submissions.

use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use stethos_eval::{Domain, Edition, Metrics, SubmissionReport, evaluate_submission};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn figures(metrics: Metrics) -> Vec<Option<f64>> {
    vec![metrics.auc, metrics.pauc, metrics.precision, metrics.recall, metrics.f1]
}

/// Our figures for one line of the evaluator's table. `None` for headings and lines that we do not reproduce.
fn ours(report: &SubmissionReport, machine: &str, title: &str, detail: &str) -> Option<Vec<Option<f64>>> {
    let is_2022 = report.edition == Edition::Dcase2022;
    let row = |domain| {
        let key = (Some(machine), format!("section_{title}"), domain);
        let mut rows = report.rows.iter();
        Some(figures(rows.find(|row| (row.machine.as_deref(), row.section.clone(), row.domain) == key)?.metrics))
    };
    let (title, means, is_overall) = match title.split_once(" over all") {
        Some((title, _)) => (title, report.means, true),
        None => (title, report.machines.iter().find(|entry| entry.machine == machine)?.means, false),
    };
    match (title, detail) {
        ("official score", _) => Some(vec![report.official_score]),
        ("arithmetic mean", _) => Some(figures(means.arithmetic_mean)),
        ("harmonic mean", _) => Some(figures(means.harmonic_mean)),
        ("source harmonic mean", _) if is_overall || !is_2022 => Some(figures(means.source_harmonic_mean)),
        ("target harmonic mean", _) if is_overall || !is_2022 => Some(figures(means.target_harmonic_mean)),
        (_, "source") => row(Some(Domain::Source)),
        (_, "target") => row(Some(Domain::Target)),
        _ => {
            let (whole, source, target) = (row(None)?, row(Some(Domain::Source))?, row(Some(Domain::Target))?);
            let decisions = (2..5).flat_map(|index| [source[index], target[index]]);
            Some([whole[0], source[0], target[0], whole[1]].into_iter().chain(decisions).collect())
        }
    }
}

/// Returns how many lines were compared.
fn compare(example: &str, has_truth: bool) -> Outcome<usize> {
    let data = std::env::var_os("STETHOS_DATA").ok_or("set STETHOS_DATA to the data folder")?;
    let folder = PathBuf::from(data).join("scoring").join(example);
    let report = evaluate_submission(&folder, has_truth.then_some(&folder))?;

    let mut table =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).from_path(folder.join("expected.csv"))?;
    let (mut machine, mut compared) = (String::new(), 0);
    for line in table.records() {
        let line = line?;
        if line.len() == 1 {
            machine = line[0].to_owned();
        } else if let Some(found) = ours(&report, &machine, &line[0], &line[1]) {
            let found: Vec<f64> = found.into_iter().flatten().collect();
            let expected: Vec<f64> = line.iter().skip(1).filter_map(|cell| cell.parse().ok()).collect();
            assert_abs_diff_eq!(found[..], expected[..], epsilon = 1e-9);
            compared += 1;
        }
    }
    Ok(compared)
}

#[test]
#[ignore = "needs STETHOS_DATA"]
fn the_official_evaluators_are_reproduced() -> Outcome<()> {
    assert_eq!(compare("2021-dev", false)?, 7 * 8 + 2);
    assert_eq!(compare("2021-eval", true)?, 7 * 10 + 5);
    assert_eq!(compare("2022-eval", true)?, 7 * 5 + 5);
    Ok(())
}
