//! Each method's folder: its submission files, and the record that marks it as a benchmark's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use stethos_eval::{Machine, ScoredClip, SectionScores, submission_files, write_submission};

use super::{Benchmark, Format, Outcome, Record};
use crate::output::write_whole;
use crate::{Error, Result};

const RECORD: &str = "record.json";
const SEED_FOLDER: &str = "seed-";

impl Benchmark {
    /// Refuses to write over results that no benchmark wrote, and marks the folders that it will write to.
    pub(super) fn claim_folders(&self) -> Result<()> {
        let record = self.full_record()?;
        let folders: Vec<PathBuf> = record.methods.iter().map(|method| self.output.join(&method.method)).collect();
        let mut found: Vec<PathBuf> = Vec::new();
        if !self.store().exists() {
            found.extend(
                Format::ALL.map(|format| self.output.join(format.file_name())).into_iter().filter(|path| path.exists()),
            );
        }
        for folder in folders.iter().filter(|folder| !is_claimed(folder)) {
            found.extend(written_in(folder).into_iter().chain(Some(folder.join(RECORD)).filter(|path| path.exists())));
        }
        if let Some(path) = found.first() {
            return Err(Error::ForeignOutput.in_file(path));
        }
        for folder in folders.iter().chain([&self.store()]) {
            fs::create_dir_all(folder).map_err(|cause| Error::Io(cause).in_file(folder))?;
        }
        let mut unclaimed = folders.iter().enumerate().filter(|(_, folder)| !is_claimed(folder));
        unclaimed.try_for_each(|(index, _)| self.write_record(&record, index))
    }

    /// Writes the record of its `index`-th method.
    pub(super) fn write_record(&self, record: &Record, index: usize) -> Result<()> {
        let own = Record { methods: vec![record.methods[index].clone()], ..record.clone() };
        let path = self.output.join(&own.methods[0].method).join(RECORD);
        write_whole(&path, &serde_json::to_vec_pretty(&own).map_err(Error::damaged)?)
    }

    /// The first seed's files lie in the method's folder, and each other's in a subfolder.
    pub(super) fn submission_folder(&self, method: &str, run: usize) -> PathBuf {
        let folder = self.output.join(method);
        if run == 0 { folder } else { folder.join(format!("{SEED_FOLDER}{}", self.seeds[run])) }
    }

    /// Writes a method's files for each seed, and removes those of earlier runs that they do not replace.
    pub(super) fn write_submissions(&self, method: &str, runs: &[Vec<SectionScores>]) -> Result<()> {
        let (edition, mut stale) = (self.dataset.layout.edition(), written_in(&self.output.join(method)));
        for (run, sections) in runs.iter().enumerate() {
            let folder = self.submission_folder(method, run);
            for section in sections {
                write_submission(&folder, edition, section)?;
                let own = section.file_names(edition);
                stale.retain(|path| own.iter().all(|name| folder.join(name) != *path));
            }
        }
        stale.iter().try_for_each(|path| fs::remove_file(path).map_err(|cause| Error::Io(cause).in_file(path)))
    }
}

pub(super) fn sections(machine: &Machine, outcome: &Outcome) -> impl Iterator<Item = SectionScores> + use<> {
    let mut sections: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (entry, &(score, flagged)) in machine.test.iter().zip(&outcome.verdicts) {
        sections.entry(entry.section.clone()).or_default().push(ScoredClip::new(&entry.name, score, Some(flagged)));
    }
    let machine = machine.name.clone();
    sections.into_iter().map(move |(section, clips)| SectionScores { machine: machine.clone(), section, clips })
}

fn is_claimed(folder: &Path) -> bool {
    let record = fs::read(folder.join(RECORD)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    record.is_some_and(|record: serde_json::Value| record["methods"].is_array() && record["layout"].is_string())
}

/// The submission files in a method's folder and its seeds' subfolders.
fn written_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let seeds = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(SEED_FOLDER));
    let folders = seeds.map(|entry| entry.path()).chain([folder.to_owned()]);
    folders.flat_map(|folder| submission_files(&folder).unwrap_or_default()).collect()
}
