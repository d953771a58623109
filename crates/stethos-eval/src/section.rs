//! The rows of one section, by the rules of an edition.

use serde::Serialize;

use crate::clip::{ScoredClip, ranking};
use crate::decisions::Counts;
use crate::error::{Flaw, Result};
use crate::metrics::Metrics;
use crate::name::{Domain, Edition};
use crate::roc::auc;

/// The scored test clips of one section of one machine type, both domains together.
#[derive(Debug, Clone, PartialEq)]
pub struct SectionScores {
    /// Such as `fan`.
    pub machine: String,
    /// Such as `id_01` or `section_00`.
    pub section: String,
    /// In any order.
    pub clips: Vec<ScoredClip>,
}

/// The figures of a whole section, or of one of its domains.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The machine type, where it is known.
    pub machine: Option<String>,
    /// Such as `id_01` or `section_00`.
    pub section: String,
    /// `None` for the whole section.
    pub domain: Option<Domain>,
    /// From 2022, a domain's AUC sets its normal clips against the anomalies of both domains,
    /// and its pAUC is the whole section's.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// The clips of this section and domain.
    pub counts: Counts,
}

/// The row of the whole section, then one for each domain that it has.
pub(crate) fn section_rows(
    edition: Edition,
    machine: Option<&str>,
    section: &str,
    clips: &[&ScoredClip],
) -> Result<Vec<Row>> {
    let row = |domain, (metrics, counts)| Row {
        machine: machine.map(str::to_owned),
        section: section.to_owned(),
        domain,
        metrics,
        counts,
    };
    let clips = clips.iter().copied();
    let (whole, counts) = Metrics::of(clips.clone())?;
    let mut rows = vec![row(None, (whole, counts))];

    for domain in Domain::ALL {
        let is_inside = |clip: &&ScoredClip| clip.domain == Some(domain);
        if !clips.clone().any(|clip| is_inside(&clip)) {
            continue;
        }
        if let Some(stray) = clips.clone().find(|clip| clip.domain.is_none()) {
            return Err(stray.refuse(Flaw::NoDomain));
        }
        let (mut metrics, counts) = Metrics::of(clips.clone().filter(is_inside))?;
        if edition == Edition::Dcase2022 {
            metrics.auc = auc(&ranking(clips.clone().filter(|clip| is_inside(clip) || clip.is_anomalous())))?;
            metrics.pauc = whole.pauc;
        }
        rows.push(row(Some(domain), (metrics, counts)));
    }
    Ok(rows)
}
