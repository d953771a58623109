//! From stored outcomes to submissions and figures.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stethos_eval::{Estimate, SectionScores, Summary};

use super::submissions::{blank_sections, sections};
use super::{Benchmark, Format, Record, Task};
use crate::Result;
use crate::output::write_whole;

/// What a benchmark found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// For each method, its figures on the development set, and then on the evaluation set.
    pub standings: Vec<Standing>,
    /// What a reader should know about the data, such as sections that are in no score.
    pub caveats: Vec<String>,
    /// The tasks that gave nothing. A method's totals are undefined while one of its machines is missing.
    pub failures: Vec<Failure>,
    /// How to repeat the run.
    pub record: Record,
}

/// One method's figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The method's name.
    pub method: String,
    /// The sections that it covers.
    pub set: Set,
    /// Its official score less the first method's.
    pub gain: Option<Estimate>,
    /// By machine, section and domain.
    #[serde(flatten)]
    pub summary: Summary,
}

/// A task that gave nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{task}: {reason}")]
#[non_exhaustive]
pub struct Failure {
    /// What was tried.
    #[serde(flatten)]
    pub task: Task,
    /// The error's message.
    pub reason: String,
}

impl Failure {
    /// For a task that failed elsewhere.
    pub fn new(task: Task, reason: String) -> Self {
        Self { task, reason }
    }
}

/// The sections that are scored together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Set {
    /// Those whose clips are labelled by name.
    Development,
    /// Those that need the truth.
    Evaluation,
}

impl Set {
    pub(super) fn of(section: &SectionScores) -> Self {
        if section.clips.iter().any(|clip| clip.label.is_some()) { Self::Development } else { Self::Evaluation }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Development => "development",
            Self::Evaluation => "evaluation",
        }
    }
}

impl Benchmark {
    /// Writes the submissions, records and tables of the outcomes that have been recorded.
    ///
    /// `failures` says why tasks have none. Any other task without one counts as failed too.
    pub fn finish(&self, mut failures: Vec<Failure>) -> Result<Results> {
        for task in self.pending()? {
            if failures.iter().all(|failure| failure.task != task) {
                failures.push(Failure::new(task, "it has not been run".to_owned()));
            }
        }
        let (record, mut scored) = (self.full_record()?, Vec::new());
        let sets = [Set::Development].into_iter().chain(self.truth.as_ref().map(|_| Set::Evaluation));
        for own in &record.methods {
            let runs = self.runs(&own.method);
            // A run that gave nothing leaves the last one's files as they are.
            if !runs[0].is_empty() {
                self.write_submissions(&Record { methods: vec![own.clone()], ..record.clone() }, &runs)?;
                scored.extend(sets.clone().map(|set| (own.method.as_str(), set, runs.clone())));
            }
        }
        let standings = scored.into_par_iter().map(|(method, set, runs)| self.standing(method, set, runs));
        let standings = with_gains(standings.filter_map(Result::transpose).collect::<Result<_>>()?);
        let results = Results { standings, caveats: self.caveats()?, failures, record };
        for format in Format::ALL {
            write_whole(&self.output.join(format.file_name()), results.table(format).as_bytes())?;
        }
        Ok(results)
    }

    /// For each seed, the sections of the machines that have an outcome for every seed.
    fn runs(&self, method: &str) -> Vec<Vec<SectionScores>> {
        let mut runs = vec![Vec::new(); self.seeds.len()];
        for machine in &self.dataset.machines {
            let outcome =
                |&seed| self.outcome(&Task { machine: machine.folder.clone(), method: method.to_owned(), seed });
            let outcomes: Vec<_> = self.seeds.iter().map(outcome).collect::<Option<_>>().unwrap_or_default();
            runs.iter_mut()
                .zip(&outcomes)
                .for_each(|(run, outcome)| run.extend(sections(machine, outcome.verdicts.iter().copied())));
        }
        runs
    }

    fn standing(&self, method: &str, set: Set, mut runs: Vec<Vec<SectionScores>>) -> Result<Option<Standing>> {
        runs.iter_mut().for_each(|run| run.retain(|section| Set::of(section) == set));
        if runs[0].is_empty() {
            return Ok(None);
        }
        if set == Set::Evaluation {
            runs.iter_mut().flatten().try_for_each(|section| self.label(section))?;
        }
        let summary = Summary::of(self.dataset.layout.edition(), &runs)?;
        let all = self.dataset.machines.iter().flat_map(blank_sections).filter(|section| Set::of(section) == set);
        let summary = if all.count() == runs[0].len() { summary } else { summary.without_totals() };
        Ok(Some(Standing { method: method.to_owned(), set, gain: None, summary }))
    }
}

fn with_gains(mut standings: Vec<Standing>) -> Vec<Standing> {
    for index in 0..standings.len() {
        let first = standings[..index].iter().find(|first| first.set == standings[index].set);
        let first = first.filter(|first| first.method == standings[0].method);
        standings[index].gain = first.and_then(|first| standings[index].summary.gain_over(&first.summary));
    }
    standings
}
