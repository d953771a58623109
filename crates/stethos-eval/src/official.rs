//! The means and the official score of the DCASE evaluators.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::clip::{ScoredClip, check_labelled};
use crate::error::Result;
use crate::metrics::{Mean, Metrics};
use crate::name::{Domain, Edition};
use crate::section::{Row, SectionScores, section_rows};

/// The evaluation of a DCASE submission.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SubmissionReport {
    /// The rules that were applied.
    pub edition: Edition,
    /// 2021: the harmonic mean of every domain's AUC and pAUC. From 2022: the same with each
    /// section's pAUC counted once. 2020 had no single score; this is the mean over machine types
    /// of their mean AUC and pAUC.
    ///
    /// `None` if a figure is undefined, or if the edition has domains and a section's are unknown.
    pub official_score: Option<f64>,
    /// Over all machine types.
    #[serde(flatten)]
    pub means: Means,
    /// Sorted by name.
    pub machines: Vec<MachineReport>,
    /// By machine type and section: the whole section, then its domains.
    pub rows: Vec<Row>,
}

/// The means of one machine type.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MachineReport {
    /// Such as `fan`.
    pub machine: String,
    /// Over its sections.
    #[serde(flatten)]
    pub means: Means,
}

/// Means over the rows of domains; a section without domains counts as one row.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Means {
    /// The arithmetic mean.
    pub arithmetic_mean: Metrics,
    /// The harmonic mean.
    pub harmonic_mean: Metrics,
    /// The harmonic mean of the source domain's rows.
    pub source_harmonic_mean: Metrics,
    /// The harmonic mean of the target domain's rows.
    pub target_harmonic_mean: Metrics,
}

impl Means {
    fn of(sections: &[Vec<Row>]) -> Self {
        let mean = |mean, only: Option<Domain>| {
            let rows = sections.iter().flat_map(|rows| finest(rows));
            let chosen = rows.filter(|row| only.is_none() || row.domain == only);
            Metrics::mean(&chosen.map(|row| row.metrics).collect::<Vec<_>>(), mean)
        };
        Self {
            arithmetic_mean: mean(Mean::Arithmetic, None),
            harmonic_mean: mean(Mean::Harmonic, None),
            source_harmonic_mean: mean(Mean::Harmonic, Some(Domain::Source)),
            target_harmonic_mean: mean(Mean::Harmonic, Some(Domain::Target)),
        }
    }
}

/// [`evaluate_submission`](crate::evaluate_submission) for scores in memory.
///
/// Entries with the same machine type and section are pooled.
pub fn evaluate_sections(edition: Edition, sections: &[SectionScores]) -> Result<SubmissionReport> {
    report(edition, &pool(sections)?)
}

/// Checked clips, by machine type and section.
pub(crate) type Pooled<'a> = BTreeMap<(&'a str, &'a str), Vec<&'a ScoredClip>>;

pub(crate) fn pool(sections: &[SectionScores]) -> Result<Pooled<'_>> {
    let mut pooled = Pooled::new();
    for scores in sections {
        pooled.entry((&scores.machine, &scores.section)).or_default().extend(&scores.clips);
    }
    pooled.values().try_for_each(|clips| check_labelled(clips.iter().copied()))?;
    Ok(pooled)
}

pub(crate) fn report(edition: Edition, pooled: &Pooled) -> Result<SubmissionReport> {
    let tables = pooled.iter().map(|(&(machine, section), clips)| section_rows(edition, Some(machine), section, clips));
    let tables = tables.collect::<Result<Vec<_>>>()?;
    let machine = |tables: &[Vec<Row>]| MachineReport {
        machine: tables[0][0].machine.clone().unwrap_or_default(),
        means: Means::of(tables),
    };
    let machines: Vec<_> = tables.chunk_by(|a, b| a[0].machine == b[0].machine).map(machine).collect();
    Ok(SubmissionReport {
        edition,
        official_score: official_score(edition, &machines, &tables),
        means: Means::of(&tables),
        machines,
        rows: tables.concat(),
    })
}

fn official_score(edition: Edition, machines: &[MachineReport], sections: &[Vec<Row>]) -> Option<f64> {
    let both = |metrics: Metrics| [metrics.auc, metrics.pauc];
    let rows = sections.iter().flatten();
    let domains = rows.clone().filter(|row| row.domain.is_some());
    match edition {
        Edition::Dcase2020 => {
            Mean::Arithmetic.of(machines.iter().flat_map(|machine| both(machine.means.arithmetic_mean)))
        }
        _ if sections.iter().any(|rows| rows.len() == 1) => None,
        Edition::Dcase2021 => Mean::Harmonic.of(domains.flat_map(|row| both(row.metrics))),
        Edition::Dcase2022 => {
            let paucs = rows.filter(|row| row.domain.is_none()).map(|row| row.metrics.pauc);
            Mean::Harmonic.of(domains.map(|row| row.metrics.auc).chain(paucs))
        }
    }
}

/// The rows of a section's domains, or its one row if it has none.
fn finest(section: &[Row]) -> &[Row] {
    match section {
        [_whole, domains @ ..] if !domains.is_empty() => domains,
        _ => section,
    }
}
