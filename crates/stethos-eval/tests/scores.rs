//! Tables of scores.

use serde_json::json;
use stethos_eval::{Error, Flaw, ScoredClip, ScoresReport, evaluate_clips, evaluate_scores};

fn evaluate(text: &str) -> Result<ScoresReport, Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("scores.csv");
    std::fs::write(&path, text)?;
    Ok(evaluate_scores(path)?)
}

#[test]
fn the_report_serialises_with_its_documented_fields() {
    let report = evaluate("file,score,threshold,anomalous\nnormal/a.wav,1,2,false\nabnormal/a.wav,3,2,true\n");
    let counts = json!({"normal": 1, "anomalous": 1, "false_alarms": 0, "detected": 1});
    let expected =
        json!({"auc": 1.0, "pauc": 1.0, "precision": 1.0, "recall": 1.0, "f1": 1.0, "counts": counts, "rows": []});
    assert_eq!(serde_json::to_value(report.unwrap()).unwrap(), expected);
}

#[test]
fn decisions_come_from_their_column_or_the_threshold_or_nowhere() {
    for (column, cell, recall) in
        [("anomalous", "false", Some(0.0)), ("threshold", "2", Some(1.0)), ("anomalous", "", None), ("note", "x", None)]
    {
        let report =
            evaluate(&format!("file,score,{column}\nnormal_1.wav,1,{cell}\nanomaly_1.wav,3,{cell}\n")).unwrap();
        assert_eq!((report.metrics.auc, report.metrics.recall), (Some(1.0), recall));
    }
}

#[test]
fn machines_that_share_a_section_name_get_rows_of_their_own() {
    let rows =
        "fan/id_00/normal/1.wav,1\nfan/id_00/abnormal/1.wav,2\npump/id_00/normal/1.wav,4\npump/id_00/abnormal/1.wav,3";
    let report = evaluate(&format!("file,score\n{rows}\npump/id_02/normal/1.wav,0")).unwrap();
    let found: Vec<_> = report.rows.iter().map(|row| (row.machine.as_deref().unwrap(), row.metrics.auc)).collect();
    assert_eq!(found, [("fan", Some(1.0)), ("pump", Some(0.0)), ("pump", None)]);
}

#[test]
fn a_bad_row_is_named() {
    for (rows, message) in [
        ("normal_1.wav,1\nx.wav,2", "scores.csv, line 3: x.wav has no label"),
        ("normal/1.wav,1\n./normal\\1.wav,2", "line 3: ./normal\\1.wav is listed more than once"),
        ("normal_1.wav,NaN", "line 2: score is \"NaN\""),
        ("", "scores.csv: the table has no rows"),
    ] {
        let error = evaluate(&format!("file,score\n{rows}")).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let outcome = evaluate_clips(&[ScoredClip::new("normal_1.wav", f64::NAN, None)]);
    assert!(matches!(outcome, Err(Error::Clip { flaw: Flaw::NotFinite, .. })));
}
