use std::collections::HashSet;
use std::path::{Path, PathBuf};

use stethos_table::Table;

use crate::error::{Error, Flaw, Result};
use crate::name::{ClipName, Domain, Label, components};

/// A detector's output for one clip, and what is known about the clip.
#[derive(Debug, Clone, PartialEq)]
pub struct ScoredClip {
    /// The clip's path or name.
    pub file: PathBuf,
    /// Higher is more anomalous.
    pub score: f64,
    /// The detector's decision, if it made one.
    pub flagged: Option<bool>,
    /// The truth. Needed to evaluate, but not to write a submission.
    pub label: Option<Label>,
    /// The domain, if the data has domains.
    pub domain: Option<Domain>,
}

impl ScoredClip {
    /// Takes the label and the domain from the path.
    pub fn new(file: impl Into<PathBuf>, score: f64, flagged: Option<bool>) -> Self {
        let file = file.into();
        let ClipName { label, domain, .. } = ClipName::parse(&file);
        Self { file, score, flagged, label, domain }
    }

    pub(crate) fn is_anomalous(&self) -> bool {
        self.label == Some(Label::Anomalous)
    }

    pub(crate) fn refuse(&self, flaw: Flaw) -> Error {
        Error::Clip { clip: self.file.clone(), flaw }
    }
}

pub(crate) fn ranking<'a>(clips: impl Iterator<Item = &'a ScoredClip>) -> Vec<(f64, bool)> {
    clips.map(|clip| (clip.score, clip.is_anomalous())).collect()
}

/// One spelling for the ways to write a path.
pub(crate) fn normalised(path: &Path) -> String {
    components(&path.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Checks a list of clips one by one, so that the caller can say where a flawed one stands.
pub(crate) struct Screen {
    identify: fn(&Path) -> String,
    seen: HashSet<String>,
}

impl Screen {
    pub(crate) fn new(identify: fn(&Path) -> String) -> Self {
        Self { identify, seen: HashSet::new() }
    }

    pub(crate) fn admit(&mut self, clip: &ScoredClip) -> Result<(), Flaw> {
        if !clip.score.is_finite() {
            return Err(Flaw::NotFinite);
        }
        self.seen.insert((self.identify)(&clip.file)).then_some(()).ok_or(Flaw::Doubled)
    }

    pub(crate) fn admit_labelled(&mut self, clip: &ScoredClip) -> Result<(), Flaw> {
        self.admit(clip)?;
        clip.label.map(drop).ok_or(Flaw::Unlabelled)
    }
}

pub(crate) fn check_labelled<'a>(clips: impl IntoIterator<Item = &'a ScoredClip>) -> Result<()> {
    let mut screen = Screen::new(normalised);
    clips.into_iter().try_for_each(|clip| screen.admit_labelled(clip).map_err(|flaw| clip.refuse(flaw)))
}

pub(crate) fn refuse_row(table: &Table, row: stethos_table::Row<'_>, flaw: Flaw) -> Error {
    let clip = row.text("file").unwrap_or_default().into();
    Error::Row { path: table.path().to_owned(), line: row.line(), clip, flaw }
}

pub(crate) fn with_rows(table: Table) -> Result<Table> {
    if table.rows().len() == 0 {
        return Err(Error::NoRows { path: table.path().to_owned() });
    }
    Ok(table)
}
