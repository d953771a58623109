//! How well the scores agree with the labels in the clips' names.

use stethos::eval::{Counts, Label, Metrics, Row, ScoredClip, evaluate_clips};

use crate::judged::Judged;
use crate::plot::{Axis, Plot, Point};
use crate::text::Abridged;
use crate::{Result, text};

pub(crate) struct Evaluation {
    pub(crate) roc: Plot,
    pub(crate) counts: Counts,
    pub(crate) unlabelled: usize,
    /// All clips together, then each section and domain.
    pub(crate) rows: Abridged<(String, [String; 5])>,
}

impl Evaluation {
    /// `None` unless the names give both labels.
    pub(crate) fn of(clips: &[Judged]) -> Result<Option<Self>> {
        let scored = |Judged { clip, verdict, .. }: &Judged| {
            Some(ScoredClip::new(clip.path()?, verdict.score, Some(verdict.anomalous)))
        };
        let mut labelled: Vec<_> = clips.iter().filter_map(scored).filter(|clip| clip.label.is_some()).collect();
        if labelled.iter().all(is_faulty) || !labelled.iter().any(is_faulty) {
            return Ok(None);
        }
        let report = evaluate_clips(&labelled)?;
        let counts = report.counts;
        let rates = |(false_alarms, detected): (usize, usize)| -> Point {
            (false_alarms as f64 / counts.normal as f64, detected as f64 / counts.anomalous as f64)
        };
        let roc = Plot::new("ROC curve", "roc", Axis::share("False alarms"), Axis::share("Faults found"))
            .line("chance", "Chance", [(0.0, 0.0), (1.0, 1.0)])
            .line("curve", "Any threshold", flagged_at_each_score(&mut labelled).map(rates))
            .dots("above", "The model's", counts.false_alarms.zip(counts.detected).map(rates));

        let sections =
            report.rows.iter().filter(|_| report.rows.len() > 1).map(|row| (name(row), figures(&row.metrics)));
        let rows = [("All".to_owned(), figures(&report.metrics))].into_iter().chain(sections).collect();
        Ok(Some(Self { roc, counts, unlabelled: clips.len() - labelled.len(), rows }))
    }
}

fn is_faulty(clip: &ScoredClip) -> bool {
    clip.label == Some(Label::Anomalous)
}

/// The healthy and the faulty clips that are flagged as the threshold falls. Ties move together.
fn flagged_at_each_score(clips: &mut [ScoredClip]) -> impl Iterator<Item = (usize, usize)> {
    clips.sort_by(|a, b| b.score.total_cmp(&a.score));
    let steps = clips.chunk_by(|a, b| a.score == b.score).scan((0, 0), |flagged, tied| {
        let faulty = tied.iter().filter(|clip| is_faulty(clip)).count();
        *flagged = (flagged.0 + tied.len() - faulty, flagged.1 + faulty);
        Some(*flagged)
    });
    [(0, 0)].into_iter().chain(steps)
}

fn name(row: &Row) -> String {
    let machine = row.machine.as_deref().unwrap_or_default();
    let domain = row.domain.map(|domain| domain.to_string()).unwrap_or_default();
    text::tidy(format!("{machine} {} {domain}", row.section).trim())
}

fn figures(&Metrics { auc, pauc, precision, recall, f1 }: &Metrics) -> [String; 5] {
    [auc, pauc, precision, recall, f1]
        .map(|figure| figure.map_or_else(|| "–".to_owned(), |value| format!("{value:.3}")))
}
