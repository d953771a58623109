use std::collections::HashMap;
use std::path::{Path, PathBuf};

use stethos_table::Table;

use super::layout::{DECISIONS, Part, SCORES, TRUTH, files_with, find_submission, row_key};
use crate::clip::{ScoredClip, refuse_row, with_rows};
use crate::error::{Error, Flaw, Result};
use crate::name::{Domain, Edition, Label};
use crate::official::{SubmissionReport, evaluate_sections};
use crate::section::SectionScores;

const LABEL_FOLDER: &str = "ground_truth_data";
const DOMAIN_FOLDER: &str = "ground_truth_domain";

/// Scores a DCASE submission as the official evaluator of its year does.
///
/// `folder` holds the `anomaly_score_*.csv` files and any `decision_result_*.csv`, directly or in
/// one subfolder. `truth` holds `ground_truth_data/` and, from 2022, `ground_truth_domain/`;
/// without it, labels and domains come from the clips' names. Rows are joined by name. A row that
/// is missing or doubled is an error, and so is ground truth that has no scores.
pub fn evaluate_submission(folder: impl AsRef<Path>, truth: Option<&Path>) -> Result<SubmissionReport> {
    let folder = find_submission(folder.as_ref())?;
    let scores = parts_in(&folder, SCORES)?;
    let decisions = parts_in(&folder, DECISIONS)?;
    let labels = truth.map(|truth| parts_in(&truth.join(LABEL_FOLDER), TRUTH)).transpose()?;

    let Some((first_part, first)) = scores.first() else {
        return Err(Error::NoSubmission { folder });
    };
    if let Some((_, second)) = scores.iter().find(|(part, _)| part.edition != first_part.edition) {
        return Err(Error::MixedEditions { first: first.clone(), second: second.clone() });
    }
    for (part, counterpart) in decisions.iter().chain(labels.iter().flatten()) {
        if path_of(part, &scores).is_none() {
            return Err(Error::MissingScores {
                path: folder.join(part.file_name(SCORES)),
                counterpart: counterpart.clone(),
            });
        }
    }

    let sections = scores.iter().map(|(part, path)| read_part(part, path, path_of(part, &decisions), truth));
    evaluate_sections(first_part.edition, &sections.collect::<Result<Vec<_>>>()?)
}

/// Gives clips in memory their labels and domains from the ground truth, by the rules of [`evaluate_submission`].
pub fn label_section(truth: &Path, edition: Edition, section: &mut SectionScores) -> Result<()> {
    for part in section.parts(edition).collect::<Vec<_>>() {
        for (path, column, set) in truth_files(&part, truth) {
            let Listing { table, mut positions } = Listing::read(&path, column)?;
            let rows: Vec<_> = table.rows().collect();
            for clip in section.clips.iter_mut().filter(|clip| part.domain.is_none() || clip.domain == part.domain) {
                let position = positions.remove(&row_key(&clip.file));
                set(clip, rows[position.ok_or_else(|| clip.refuse(Flaw::MissingFrom(path.clone())))?].flag(column)?);
            }
            if let Some(&position) = positions.values().min() {
                return Err(refuse_row(&table, rows[position], Flaw::NotInDataset));
            }
        }
    }
    Ok(())
}

/// Puts a row's 0 or 1 into its clip.
type Setter = fn(&mut ScoredClip, bool);

/// Each file of a part's ground truth, with the name of its column.
fn truth_files(part: &Part, truth: &Path) -> Vec<(PathBuf, &'static str, Setter)> {
    let label: Setter = |clip, anomalous| clip.label = Some(if anomalous { Label::Anomalous } else { Label::Normal });
    let domain: Setter = |clip, target| clip.domain = Some(if target { Domain::Target } else { Domain::Source });
    let (name, domains) = (part.file_name(TRUTH), truth.join(DOMAIN_FOLDER));
    let mut files = vec![(truth.join(LABEL_FOLDER).join(&name), "label", label)];
    files.extend((part.domain.is_none() && domains.is_dir()).then(|| (domains.join(name), "domain", domain)));
    files
}

fn parts_in(folder: &Path, prefix: &str) -> Result<Vec<(Part, PathBuf)>> {
    let files = files_with(prefix, folder)?.into_iter();
    files.map(|path| Ok((Part::of_file(&path, prefix)?, path))).collect()
}

fn path_of<'a>(part: &Part, files: &'a [(Part, PathBuf)]) -> Option<&'a Path> {
    files.iter().find(|(other, _)| other == part).map(|(_, path)| path.as_path())
}

fn read_part(part: &Part, scores: &Path, decisions: Option<&Path>, truth: Option<&Path>) -> Result<SectionScores> {
    let scores = Listing::read(scores, "score")?;
    let mut clips = Vec::new();
    for row in scores.table.rows() {
        let mut clip = ScoredClip::new(row.required_text("file")?, row.number("score")?, None);
        if truth.is_none() && clip.label.is_none() {
            return Err(refuse_row(&scores.table, row, Flaw::Unlabelled));
        }
        clip.domain = part.domain.or(clip.domain);
        clips.push(clip);
    }

    let mut join = |path: &Path, column, set: Setter| {
        let listing = Listing::read(path, column)?;
        scores.positions_in(&listing)?;
        for (row, position) in listing.table.rows().zip(listing.positions_in(&scores)?) {
            set(&mut clips[position], row.flag(column)?);
        }
        Ok::<(), Error>(())
    };
    if let Some(decisions) = decisions {
        join(decisions, "decision", |clip, flagged| clip.flagged = Some(flagged))?;
    }
    for (path, column, set) in truth.into_iter().flat_map(|truth| truth_files(part, truth)) {
        join(&path, column, set)?;
    }
    Ok(SectionScores { machine: part.machine.clone(), section: part.section.clone(), clips })
}

/// A file of `<clip>,<value>` rows in which no clip is doubled.
struct Listing {
    table: Table,
    positions: HashMap<String, usize>,
}

impl Listing {
    fn read(path: &Path, column: &str) -> Result<Self> {
        let table = with_rows(Table::read_headerless(path, &["file", column])?)?;
        let mut positions = HashMap::new();
        for (position, row) in table.rows().enumerate() {
            if positions.insert(key_of(row)?, position).is_some() {
                return Err(refuse_row(&table, row, Flaw::Doubled));
            }
        }
        Ok(Self { table, positions })
    }

    /// Where each of these rows stands in `other`, which must have them all.
    fn positions_in(&self, other: &Self) -> Result<Vec<usize>> {
        let missing = |row| refuse_row(&self.table, row, Flaw::MissingFrom(other.table.path().to_owned()));
        let position = |row| other.positions.get(&key_of(row)?).copied().ok_or_else(|| missing(row));
        self.table.rows().map(position).collect()
    }
}

fn key_of(row: stethos_table::Row<'_>) -> Result<String> {
    Ok(row_key(Path::new(row.required_text("file")?)))
}
