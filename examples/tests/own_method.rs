//! The example of a user's own method, as a user runs it.
#![cfg(test)]

#[test]
fn it_is_benchmarked_saved_and_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_own-method")).arg(folder.path()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && text.contains("gain over profile") && text.contains("against a threshold"),
        "{text}"
    );
    let report = stethos::eval::evaluate_submission(folder.path().join("nearest"), None).unwrap();
    assert!(report.machines.len() == 3 && report.means.arithmetic_mean.auc > Some(0.55), "{report:?}");
}
