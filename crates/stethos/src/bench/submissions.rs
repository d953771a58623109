//! Each method's folder, and the list of the files that benchmarks have written there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use stethos_eval::{Machine, ScoredClip, SectionScores, write_submission};

use super::{Benchmark, Format, Record};
use crate::output::{create_folder, write_json};
use crate::{Error, Result};

const RECORD: &str = "record.json";

/// Paths below a method's folder.
type Names = BTreeSet<PathBuf>;

impl Benchmark {
    /// Refuses to write over files that no benchmark wrote, and marks the output folder as a benchmark's.
    pub(super) fn claim_output(&self) -> Result<()> {
        let tables =
            Format::ALL.iter().filter(|_| !self.store().exists()).map(|format| self.output.join(format.file_name()));
        let (mut unlisted, sections): (Vec<PathBuf>, Vec<_>) =
            (tables.collect(), self.dataset.machines.iter().flat_map(blank_sections).collect());
        for method in self.entrants().iter().map(|entrant| entrant.method.name()) {
            let (wanted, listed) = (self.names(&sections), self.listed(&method));
            unlisted.extend(wanted.difference(&listed).map(|name| self.output.join(&method).join(name)));
        }
        match unlisted.iter().find(|path| path.exists()) {
            Some(path) => Err(Error::ForeignOutput.in_file(path)),
            None => create_folder(&self.store()),
        }
    }

    /// Writes a method's files for each seed, and removes those of earlier runs that they do not replace.
    pub(super) fn write_submissions(&self, record: &Record, runs: &[Vec<SectionScores>]) -> Result<()> {
        let method = &record.methods[0].method;
        let (folder, old, new) = (self.output.join(method), self.listed(method), self.names(&runs[0]));
        // Listed first, so that an interruption leaves no file that would pass for a user's.
        write_json(&self.list_path(method), &(&old | &new))?;
        for (subfolder, sections) in self.seed_folders().zip(runs) {
            let edition = self.dataset.layout.edition();
            sections.iter().try_for_each(|section| write_submission(folder.join(&subfolder), edition, section))?;
        }
        write_json(&folder.join(RECORD), record)?;
        for stale in old.difference(&new).map(|name| folder.join(name)).filter(|path| path.exists()) {
            fs::remove_file(&stale).map_err(|cause| Error::Io(cause).in_file(&stale))?;
        }
        write_json(&self.list_path(method), &new)
    }

    /// The first seed's files lie in the method's folder, and each other's in a subfolder.
    fn seed_folders(&self) -> impl Iterator<Item = PathBuf> {
        [PathBuf::new()].into_iter().chain(self.seeds.iter().skip(1).map(|seed| format!("seed-{seed}").into()))
    }

    fn names(&self, sections: &[SectionScores]) -> Names {
        let files: Vec<String> =
            sections.iter().flat_map(|section| section.file_names(self.dataset.layout.edition())).collect();
        let in_folder = |folder: PathBuf| files.iter().map(move |file| folder.join(file));
        self.seed_folders().flat_map(in_folder).chain([RECORD.into()]).collect()
    }

    fn list_path(&self, method: &str) -> PathBuf {
        self.store().join(format!("{method}.files"))
    }

    fn listed(&self, method: &str) -> Names {
        let names: Option<Names> =
            fs::read(self.list_path(method)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let stays_inside = |name: &Path| name.components().all(|part| matches!(part, Component::Normal(_)));
        names.into_iter().flatten().filter(|name| stays_inside(name)).collect()
    }
}

/// A machine's test clips by section, with each one's score and decision.
pub(super) fn sections(machine: &Machine, verdicts: impl IntoIterator<Item = (f64, bool)>) -> Vec<SectionScores> {
    let mut sections: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (entry, (score, flagged)) in machine.test.iter().zip(verdicts) {
        sections.entry(entry.section.clone()).or_default().push(ScoredClip::new(&entry.name, score, Some(flagged)));
    }
    sections
        .into_iter()
        .map(|(section, clips)| SectionScores { machine: machine.name.clone(), section, clips })
        .collect()
}

/// [`sections`] before anything is scored.
pub(super) fn blank_sections(machine: &Machine) -> Vec<SectionScores> {
    sections(machine, std::iter::repeat((0.0, false)))
}
