use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use stethos::eval::{Metrics, Row, evaluate_scores, evaluate_submission};

use super::Format;
use crate::table::write_table;

#[derive(Debug, clap::Args)]
pub(crate) struct Eval {
    /// A CSV from `score --format csv`, labelled by its clips' names or folders (normal, anomaly),
    /// or a DCASE submission folder
    scores: PathBuf,
    /// The folder that holds ground_truth_data/, for a submission of unlabelled clips
    #[arg(long, value_name = "DIR")]
    truth: Option<PathBuf>,
    /// How to print the figures, which are fractions
    #[arg(long, default_value = "table")]
    format: Format,
}

impl Eval {
    pub(super) fn run(self) -> Result<()> {
        let (json, table, footer) = if self.scores.is_dir() {
            let report = evaluate_submission(&self.scores, self.truth.as_deref())?;
            let means =
                [("arithmetic mean", &report.means.arithmetic_mean), ("harmonic mean", &report.means.harmonic_mean)];
            (
                serde_json::to_value(&report)?,
                table(&report.rows, &means),
                format!("official score: {}", figure(report.official_score)),
            )
        } else if self.truth.is_some() {
            bail!("--truth goes with a submission folder; a CSV is labelled by its clips' names or folders");
        } else {
            let report = evaluate_scores(&self.scores)?;
            let counts = &report.counts;
            let flagged = |count: Option<usize>| count.map(|count| format!(" ({count} flagged)")).unwrap_or_default();
            let footer = format!(
                "{} normal clips{}, {} anomalous{}",
                counts.normal,
                flagged(counts.false_alarms),
                counts.anomalous,
                flagged(counts.detected)
            );
            (serde_json::to_value(&report)?, table(&report.rows, &[("all clips", &report.metrics)]), footer)
        };
        let mut output = io::stdout().lock();
        match self.format {
            Format::Json => writeln!(output, "{json:#}")?,
            Format::Table => {
                write_table(&mut output, &table)?;
                writeln!(output, "\n{footer}")?;
            }
        }
        Ok(())
    }
}

fn table(rows: &[Row], totals: &[(&str, &Metrics)]) -> Vec<Vec<String>> {
    let line = |name: String, metrics: &Metrics| {
        let figures = [metrics.auc, metrics.pauc, metrics.precision, metrics.recall, metrics.f1];
        std::iter::once(name).chain(figures.map(figure)).collect()
    };
    let name = |row: &Row| {
        let parts = [row.machine.clone(), Some(row.section.clone()), row.domain.map(|domain| domain.to_string())];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let mut table = vec![["", "AUC", "pAUC", "precision", "recall", "F1"].map(str::to_owned).to_vec()];
    table.extend(rows.iter().map(|row| line(name(row), &row.metrics)));
    table.extend(totals.iter().map(|(name, metrics)| line((*name).to_owned(), metrics)));
    table
}

fn figure(value: Option<f64>) -> String {
    value.map_or_else(|| "undefined".to_owned(), |value| format!("{value:.4}"))
}
