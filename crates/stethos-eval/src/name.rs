//! What the path of a clip says about it.

use std::fmt;
use std::path::Path;

use serde::Serialize;

/// The true state of the machine in a clip.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// `normal` or `healthy`.
    Normal,
    /// `anomaly`, `anomalies`, `anomalous`, `abnormal` or `faulty`.
    Anomalous,
}

/// The conditions that a clip was recorded in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    /// Those of nearly all training clips.
    Source,
    /// Shifted ones.
    Target,
}

impl Domain {
    pub(crate) const ALL: [Self; 2] = [Self::Source, Self::Target];
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Source => "source",
            Self::Target => "target",
        })
    }
}

/// The part of a data set that a clip belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// `train` or `training`.
    Train,
    /// `val` or `validation`.
    Validation,
    /// `test` or `testing`.
    Test,
    /// `supplemental`: the clean or noise-only clips of DCASE 2025.
    Supplemental,
}

/// The file names and scoring rules of a year of DCASE task 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edition {
    /// Machine IDs and no domains.
    Dcase2020,
    /// Each domain is scored on its own.
    Dcase2021,
    /// 2022 and later: the domains share their anomalies and their partial AUC.
    Dcase2022,
}

impl Edition {
    /// The edition that the name of a test clip implies. Names of no edition get 2020's plain rules.
    pub fn of_clip(path: impl AsRef<Path>) -> Self {
        let text = path.as_ref().to_string_lossy();
        let (name, other_words) = ClipName::from_words(stem(&text));
        match name.section {
            Some(section) if section.starts_with("section") => {
                // In 2021 a test clip's name ended with its number; since then attributes follow.
                if name.domain.is_some() && other_words == 1 { Self::Dcase2021 } else { Self::Dcase2022 }
            }
            _ => Self::Dcase2020,
        }
    }
}

/// What a path says about a clip, in the layouts of DCASE 2020 to 2025 and MIMII.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClipName {
    /// Normal or anomalous.
    pub label: Option<Label>,
    /// Train or test.
    pub split: Option<Split>,
    /// The nearest folder that is not named for a label, split or section.
    pub(crate) machine: Option<String>,
    /// Such as `id_01` or `section_00`.
    pub section: Option<String>,
    /// Source or target.
    pub domain: Option<Domain>,
}

impl ClipName {
    /// Takes each fact from the leading words of the file's name, else from the nearest folder
    /// named for it. Letter case is ignored, and both `/` and `\` separate folders.
    pub fn parse(path: impl AsRef<Path>) -> Self {
        let text = path.as_ref().to_string_lossy();
        let (mut name, _) = Self::from_words(stem(&text));
        for folder in components(&text).rev().skip(1).take_while(|&folder| folder != "..") {
            match Self::from_words(folder) {
                (facts, 0) => {
                    name.label = name.label.or(facts.label);
                    name.section = name.section.or(facts.section);
                    name.domain = name.domain.or(facts.domain);
                    name.split = name.split.or(facts.split);
                }
                _ => name.machine = name.machine.or_else(|| Some(folder.to_owned())),
            }
        }
        name
    }

    /// Reads words up to the first unknown one, since the attributes after a clip's number are
    /// free text. Also returns how many words were left.
    fn from_words(text: &str) -> (Self, usize) {
        let text = text.to_ascii_lowercase();
        let words: Vec<&str> = text.split(['_', '-', ' ']).collect();
        let mut name = Self::default();
        let mut rest = &words[..];
        while let [word, tail @ ..] = rest {
            match (*word, tail) {
                ("id" | "section", [number, after @ ..]) if is_number(number) => {
                    name.section = Some(format!("{word}_{number}"));
                    rest = after;
                    continue;
                }
                ("normal" | "healthy", _) => name.label = Some(Label::Normal),
                ("anomaly" | "anomalies" | "anomalous" | "abnormal" | "faulty", _) => {
                    name.label = Some(Label::Anomalous)
                }
                // On their own, `source` and `target` are everyday folder names.
                ("source", ["train" | "test", ..]) => name.domain = Some(Domain::Source),
                ("target", ["train" | "test", ..]) => name.domain = Some(Domain::Target),
                ("train" | "training", _) => name.split = Some(Split::Train),
                ("val" | "validation", _) => name.split = Some(Split::Validation),
                ("test" | "testing", _) => name.split = Some(Split::Test),
                ("supplemental", _) => name.split = Some(Split::Supplemental),
                _ => break,
            }
            rest = tail;
        }
        (name, rest.len())
    }
}

/// The section of a clip: a DCASE name in its path (`id_01`, `section_00`), else the nearest
/// folder that is not named for a split or a label.
pub fn section_of(path: impl AsRef<Path>) -> Option<String> {
    let name = ClipName::parse(path);
    name.section.or(name.machine)
}

/// Whether a folder is named for a label, split or section, and so lies within a machine's folder.
pub(crate) fn is_layout_folder(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| ClipName::from_words(&name.to_string_lossy()).1 == 0)
}

/// The file's name, if it is a DCASE one, which identifies a clip within its machine type.
pub(crate) fn dcase_file_name(path: &str) -> Option<&str> {
    ClipName::from_words(stem(path)).0.section.and(components(path).next_back())
}

pub(crate) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits on either separator, since a table may come from another system.
pub(crate) fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

pub(crate) fn stem(path: &str) -> &str {
    let file = components(path).next_back().unwrap_or_default();
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}
