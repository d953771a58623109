//! From stored outcomes to submissions and figures.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stethos_eval::{Estimate, SectionScores, Summary, read_section};

use super::submissions::sections;
use super::{Benchmark, Format, Record, Task};
use crate::Result;
use crate::output::write_whole;

/// What a benchmark found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// For each method, its figures on the development set, and then on the evaluation set.
    pub standings: Vec<Standing>,
    /// The sections whose clips have no labels, if no truth was given. They have only submission files.
    pub unlabelled_sections: usize,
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
    /// `development` for clips that are labelled by name, `evaluation` for those labelled by the truth.
    pub set: &'static str,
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

fn is_labelled(section: &SectionScores) -> bool {
    section.clips.iter().any(|clip| clip.label.is_some())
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
        let (record, mut unlabelled_sections, mut scored) = (self.full_record()?, 0, Vec::new());
        for (index, method) in record.methods.iter().map(|method| &method.method).enumerate() {
            let runs = self.runs(method);
            self.write_submissions(method, &runs)?;
            self.write_record(&record, index)?;
            let (named, unnamed): (Vec<Vec<_>>, Vec<Vec<_>>) =
                runs.into_iter().map(|run| run.into_iter().partition(is_labelled)).unzip();
            scored.push((method, "development", named));
            match &self.truth {
                Some(truth) => scored.push((method, "evaluation", self.label(method, unnamed, truth)?)),
                None => unlabelled_sections = unnamed[0].len().max(unlabelled_sections),
            }
        }
        scored.retain(|(.., runs)| !runs[0].is_empty());
        let standings = scored.into_par_iter().map(|(method, set, runs)| {
            let summary = Summary::of(self.dataset.layout.edition(), &runs)?;
            let is_whole = failures.iter().all(|failure| failure.task.method != *method);
            let summary = if is_whole { summary } else { summary.without_totals() };
            Ok(Standing { method: method.clone(), set, gain: None, summary })
        });
        let results =
            Results { standings: with_gains(standings.collect::<Result<_>>()?), unlabelled_sections, failures, record };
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
            runs.iter_mut().zip(&outcomes).for_each(|(run, outcome)| run.extend(sections(machine, outcome)));
        }
        runs
    }

    /// Reads the files back, as the official evaluator would, and joins them to the truth.
    fn label(
        &self,
        method: &str,
        runs: Vec<Vec<SectionScores>>,
        truth: &std::path::Path,
    ) -> Result<Vec<Vec<SectionScores>>> {
        let label = |(run, sections): (usize, Vec<SectionScores>)| {
            let (folder, edition) = (self.submission_folder(method, run), self.dataset.layout.edition());
            sections.iter().map(|section| Ok(read_section(&folder, edition, section, truth)?)).collect()
        };
        runs.into_iter().enumerate().map(label).collect()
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
