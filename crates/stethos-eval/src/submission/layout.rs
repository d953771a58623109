//! How the files and their rows are named.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::clip::normalised;
use crate::error::{Error, Result};
use crate::name::{Domain, Edition, dcase_file_name, is_number, stem};
use crate::section::SectionScores;

pub(super) const SCORES: &str = "anomaly_score_";
pub(super) const DECISIONS: &str = "decision_result_";
pub(super) const TRUTH: &str = "ground_truth_";

/// The clips that one file covers. A score file, its decisions and its truth differ only in prefix.
#[derive(Debug, PartialEq)]
pub(super) struct Part {
    pub(super) edition: Edition,
    pub(super) machine: String,
    pub(super) section: String,
    /// Only 2021 has a file for each domain.
    pub(super) domain: Option<Domain>,
}

impl Part {
    pub(super) fn of_file(path: &Path, prefix: &str) -> Result<Self> {
        let name = path.file_name().and_then(|name| name.to_str());
        name.and_then(|name| Self::parse(name.strip_prefix(prefix)?.strip_suffix(".csv")?))
            .ok_or_else(|| Error::FileName { path: path.to_owned() })
    }

    fn parse(name: &str) -> Option<Self> {
        use Edition::{Dcase2020, Dcase2021, Dcase2022};
        let words: Vec<&str> = name.split('_').collect();
        let (machine, kind, number, edition, domain) = match &words[..] {
            [machine @ .., "id", number] => (machine, "id", number, Dcase2020, None),
            [machine @ .., "section", number, "source", "test"] => {
                (machine, "section", number, Dcase2021, Some(Domain::Source))
            }
            [machine @ .., "section", number, "target", "test"] => {
                (machine, "section", number, Dcase2021, Some(Domain::Target))
            }
            // The 2022 evaluator documents the names without `_test` as well.
            [machine @ .., "section", number, "test"] | [machine @ .., "section", number] => {
                (machine, "section", number, Dcase2022, None)
            }
            _ => return None,
        };
        let machine = machine.join("_");
        (!machine.is_empty() && is_number(number)).then(|| Self {
            edition,
            machine,
            section: format!("{kind}_{number}"),
            domain,
        })
    }

    pub(super) fn file_name(&self, prefix: &str) -> String {
        let Self { machine, section, .. } = self;
        match (self.edition, self.domain) {
            (Edition::Dcase2020, _) => format!("{prefix}{machine}_{section}.csv"),
            (_, Some(domain)) => format!("{prefix}{machine}_{section}_{domain}_test.csv"),
            (_, None) => format!("{prefix}{machine}_{section}_test.csv"),
        }
    }
}

impl SectionScores {
    /// The files that [`write_submission`](crate::write_submission) may write for these clips.
    pub fn file_names(&self, edition: Edition) -> Vec<String> {
        let prefixes = if edition == Edition::Dcase2020 { &[SCORES][..] } else { &[SCORES, DECISIONS] };
        self.parts(edition).flat_map(|part| prefixes.iter().map(move |prefix| part.file_name(prefix))).collect()
    }

    pub(super) fn parts(&self, edition: Edition) -> impl Iterator<Item = Part> {
        let domains = self.clips.iter().map(|clip| clip.domain.filter(|_| edition == Edition::Dcase2021));
        let part = move |domain| Part { edition, machine: self.machine.clone(), section: self.section.clone(), domain };
        domains.collect::<BTreeSet<_>>().into_iter().map(part)
    }
}

/// What rows are joined on. A DCASE name needs neither its folder nor its extension,
/// so scores of FLAC copies meet the truth about the WAV originals.
pub(super) fn row_key(file: &Path) -> String {
    match dcase_file_name(&file.to_string_lossy()) {
        Some(name) => stem(name).to_owned(),
        None => normalised(file),
    }
}

/// The CSV files of a folder that start with `prefix`, sorted.
pub(super) fn files_with(prefix: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = entries(folder)?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(prefix) && name.ends_with(".csv")
    });
    Ok(paths)
}

/// `folder` if it holds score files, else its one subfolder that does.
pub(super) fn find_submission(folder: &Path) -> Result<PathBuf> {
    if !files_with(SCORES, folder)?.is_empty() {
        return Ok(folder.to_owned());
    }
    let has_scores = |path: &PathBuf| files_with(SCORES, path).is_ok_and(|files| !files.is_empty());
    let mut found = entries(folder)?.into_iter().filter(has_scores);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => Err(Error::SeveralSubmissions { first, second }),
        (None, _) => Err(Error::NoSubmission { folder: folder.to_owned() }),
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(Error::io(folder))?;
    paths.sort();
    Ok(paths)
}
