//! Figures over several seeds, with bootstrap intervals.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use crate::clip::ScoredClip;
use crate::error::{Error, Result};
use crate::estimate::{Draws, Estimate};
use crate::metrics::Metrics;
use crate::name::{Domain, Edition};
use crate::official::{Means, Pooled, SubmissionReport, pool, report};
use crate::section::SectionScores;

const RESAMPLINGS: usize = 1000;
/// The fields of [`Metrics`].
const FIGURES: usize = 5;

/// The evaluation of one method over several runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// See [`SubmissionReport::official_score`].
    pub official_score: Option<Estimate>,
    /// Each machine type's sections and domains, then its mean; at the end the mean of all.
    pub rows: Vec<SummaryRow>,
    #[serde(skip)]
    official: Draws,
}

/// The figures of a section or a domain, or their mean: arithmetic for 2020, and harmonic since.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the figures are those of `Metrics`")]
pub struct SummaryRow {
    /// `None` for the mean of all machine types.
    pub machine: Option<String>,
    /// `None` for a mean.
    pub section: Option<String>,
    /// `None` for a whole section, or a mean.
    pub domain: Option<Domain>,
    pub auc: Option<Estimate>,
    pub pauc: Option<Estimate>,
    pub precision: Option<Estimate>,
    pub recall: Option<Estimate>,
    pub f1: Option<Estimate>,
}

impl Summary {
    /// Evaluates `runs` of the same clips, such as one for each seed.
    ///
    /// Intervals come from 1,000 resamplings of the runs, and of the clips within each section, domain
    /// and label. The draws are fixed, so summaries of the same clips can be [compared](Self::gain_over).
    pub fn of(edition: Edition, runs: &[Vec<SectionScores>]) -> Result<Self> {
        let runs = runs.iter().map(|run| pool(run).map(Ranked::new)).collect::<Result<Vec<_>>>()?;
        let first = runs.first().filter(|first| runs.iter().all(|run| run.names().eq(first.names())));
        let first = first.ok_or(Error::UnlikeRuns)?;
        let (strata, once) = (first.strata(), vec![1; first.clips.len()]);
        let reports = runs.iter().map(|run| run.evaluate(edition, &once)).collect::<Result<Vec<_>>>()?;

        let mut draws = vec![Draws::default(); figures(&reports[0]).len()];
        for report in &reports {
            draws.iter_mut().zip(figures(report)).for_each(|(draws, figure)| draws.runs.push(figure));
        }
        let (mut random, mut copies) = (ChaCha8Rng::seed_from_u64(0), once);
        for _ in 0..RESAMPLINGS {
            copies.fill(0);
            for stratum in &strata {
                stratum.iter().for_each(|_| copies[stratum[random.random_range(..stratum.len())]] += 1);
            }
            let drawn =
                runs.iter().map(|_| Ok(figures(&runs[random.random_range(..runs.len())].evaluate(edition, &copies)?)));
            let drawn = drawn.collect::<Result<Vec<_>>>()?;
            for (index, draws) in draws.iter_mut().enumerate() {
                draws.resampled.push(drawn.iter().map(|figures| Some(figures[index]? / runs.len() as f64)).sum());
            }
        }

        let official = draws.pop().unwrap_or_default();
        let row = |((machine, section, domain, _), draws): (Line, &[Draws; FIGURES])| {
            let [auc, pauc, precision, recall, f1] = draws.each_ref().map(Draws::estimate);
            let (machine, section) = (machine.map(str::to_owned), section.map(str::to_owned));
            SummaryRow { machine, section, domain, auc, pauc, precision, recall, f1 }
        };
        let rows = lines(&reports[0]).zip(draws.as_chunks().0).map(row).collect();
        Ok(Self { official_score: official.estimate(), rows, official })
    }

    /// This official score less that of `other`, on the same clips and as many runs. Where the
    /// interval holds zero, the data does not tell which is better.
    pub fn gain_over(&self, other: &Self) -> Option<Estimate> {
        self.official.less(&other.official).estimate()
    }

    /// Withdraws the figures over all machine types, for when one of them is missing.
    #[must_use]
    pub fn without_totals(mut self) -> Self {
        self.rows.retain(|row| row.machine.is_some());
        Self { official_score: None, official: Draws::default(), ..self }
    }
}

type Line<'a> = (Option<&'a str>, Option<&'a str>, Option<Domain>, Metrics);

fn lines(report: &SubmissionReport) -> impl Iterator<Item = Line<'_>> {
    let mean =
        |means: Means| if report.edition == Edition::Dcase2020 { means.arithmetic_mean } else { means.harmonic_mean };
    let machines = report.rows.chunk_by(|a, b| a.machine == b.machine).zip(&report.machines);
    let lines = machines.flat_map(move |(rows, machine)| {
        let name = Some(machine.machine.as_str());
        let rows = rows.iter().map(move |row| (name, Some(row.section.as_str()), row.domain, row.metrics));
        rows.chain([(name, None, None, mean(machine.means))])
    });
    lines.chain([(None, None, None, mean(report.means))])
}

/// The figures of each line, then the official score.
fn figures(report: &SubmissionReport) -> Vec<Option<f64>> {
    let each = |(.., Metrics { auc, pauc, precision, recall, f1 }): Line| [auc, pauc, precision, recall, f1];
    lines(report).flat_map(each).chain([report.official_score]).collect()
}

/// One run's clips in an order that all runs share.
struct Ranked<'a> {
    /// With machine type and section, in order of those and the name.
    clips: Vec<((&'a str, &'a str), &'a ScoredClip)>,
    /// Each section's places in `clips`, by falling score, which leaves a resampling nothing to sort.
    sections: Vec<Vec<usize>>,
}

impl<'a> Ranked<'a> {
    fn new(pooled: Pooled<'a>) -> Self {
        let (mut clips, mut sections) = (Vec::new(), Vec::new());
        for (key, mut own) in pooled {
            own.sort_by_key(|clip| &clip.file);
            let mut places: Vec<usize> = (clips.len()..clips.len() + own.len()).collect();
            clips.extend(own.into_iter().map(|clip| (key, clip)));
            places.sort_by(|&a, &b| clips[b].1.score.total_cmp(&clips[a].1.score));
            sections.push(places);
        }
        sections.retain(|places| !places.is_empty());
        Self { clips, sections }
    }

    fn names(&self) -> impl Iterator<Item = impl PartialEq> {
        self.clips.iter().map(|(key, clip)| (key, &clip.file, clip.label, clip.domain))
    }

    fn strata(&self) -> Vec<Vec<usize>> {
        let stratum =
            |&place: &usize| (self.clips[place].0, self.clips[place].1.domain, self.clips[place].1.is_anomalous());
        let mut places: Vec<usize> = (0..self.clips.len()).collect();
        places.sort_by_key(stratum);
        places.chunk_by(|a, b| stratum(a) == stratum(b)).map(<[_]>::to_vec).collect()
    }

    /// With each clip counted so many times.
    fn evaluate(&self, edition: Edition, copies: &[usize]) -> Result<SubmissionReport> {
        let section = |places: &Vec<usize>| {
            let clips = places.iter().flat_map(|&place| std::iter::repeat_n(self.clips[place].1, copies[place]));
            (self.clips[places[0]].0, clips.collect())
        };
        report(edition, &self.sections.iter().map(section).collect())
    }
}
