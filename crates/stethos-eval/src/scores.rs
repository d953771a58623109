//! Evaluation of a flat list of scores.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use stethos_table::Table;

use crate::clip::{ScoredClip, Screen, check_labelled, normalised, refuse_row, with_rows};
use crate::decisions::Counts;
use crate::error::Result;
use crate::metrics::Metrics;
use crate::name::{ClipName, Edition};
use crate::section::{Row, section_rows};

/// The evaluation of a list of scores.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScoresReport {
    /// Over all clips together.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Of all clips.
    pub counts: Counts,
    /// For each section that the paths name: the whole, then its domains.
    pub rows: Vec<Row>,
}

/// Evaluates a CSV with the columns `file` and `score`, labelled by its paths as in [`ClipName::parse`].
///
/// Decisions come from an `anomalous` column, else from a `threshold` column, if either is filled in.
/// A row that is unlabelled or doubled is an error.
pub fn evaluate_scores(path: impl AsRef<Path>) -> Result<ScoresReport> {
    let table = with_rows(Table::read(path, &["file", "score"])?)?;
    let is_filled = |column| table.rows().any(|row| row.text(column).is_some());
    let (has_decisions, has_thresholds) = (is_filled("anomalous"), is_filled("threshold"));
    let mut screen = Screen::new(normalised);
    let mut clips = Vec::new();
    for row in table.rows() {
        let score = row.number("score")?;
        let flagged = if has_decisions {
            Some(row.flag("anomalous")?)
        } else if has_thresholds {
            Some(score > row.number("threshold")?)
        } else {
            None
        };
        let clip = ScoredClip::new(row.required_text("file")?, score, flagged);
        screen.admit_labelled(&clip).map_err(|flaw| refuse_row(&table, row, flaw))?;
        clips.push(clip);
    }
    report(&clips)
}

/// [`evaluate_scores`] for scores in memory.
pub fn evaluate_clips(clips: &[ScoredClip]) -> Result<ScoresReport> {
    check_labelled(clips)?;
    report(clips)
}

fn report(clips: &[ScoredClip]) -> Result<ScoresReport> {
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for clip in clips {
        if let ClipName { machine, section: Some(section), .. } = ClipName::parse(&clip.file) {
            sections.entry((machine, section)).or_default().push(clip);
        }
    }
    let mut rows = Vec::new();
    for ((machine, section), clips) in &sections {
        // Training clips carry attributes in every year, so one name of 2021 settles it.
        let is_2021 = clips.iter().any(|clip| Edition::of_clip(&clip.file) == Edition::Dcase2021);
        let edition = if is_2021 { Edition::Dcase2021 } else { Edition::Dcase2022 };
        rows.extend(section_rows(edition, machine.as_deref(), section, clips)?);
    }
    let (metrics, counts) = Metrics::of(clips.iter())?;
    Ok(ScoresReport { metrics, counts, rows })
}
