//! Which clips of a downloaded data set are for training and which for testing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::name::{ClipName, Edition, Label, Split, is_layout_folder};

/// A data set's machines, with their clips.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Dataset {
    /// How its folders are arranged.
    pub layout: Layout,
    /// Sorted by folder.
    pub machines: Vec<Machine>,
    /// The files that have no place in the layout. Supplemental and validation clips are not among them.
    pub strays: Vec<PathBuf>,
}

/// The arrangement of a data set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Layout {
    /// `<machine>/id_NN/{normal,abnormal}`. As in its baseline, each id is tested on its abnormal clips
    /// and on as many of its first normal ones, but here on no more than half of those.
    Mimii,
    /// `<machine>/{train,test}`, or 2021's `source_test` and `target_test`.
    #[serde(untagged)]
    Dcase(Edition),
}

/// The clips of one machine type.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    /// Its folder's path below the data set's, which no other machine has.
    pub folder: String,
    /// Its name in submission files: its folder's own, or the whole path where that would clash.
    pub name: String,
    /// Healthy clips, sorted.
    pub train: Vec<Entry>,
    /// Sorted.
    pub test: Vec<Entry>,
}

/// One clip of a data set.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Entry {
    /// The path below the machine's folder, which holds any label and domain.
    pub name: PathBuf,
    /// The path that opens it.
    pub path: PathBuf,
    /// Such as `section_00`. Where names give none, it is `id_00`.
    pub section: String,
}

impl Layout {
    /// The rules by which it is scored.
    pub fn edition(self) -> Edition {
        match self {
            Self::Dcase(edition) => edition,
            Self::Mimii => Edition::Dcase2020,
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Mimii => "MIMII",
            Self::Dcase(Edition::Dcase2020) => "DCASE 2020",
            Self::Dcase(Edition::Dcase2021) => "DCASE 2021",
            Self::Dcase(Edition::Dcase2022) => "DCASE 2022 or later",
        })
    }
}

impl Dataset {
    /// Arranges the clips that were found below `root`, which may hold many machines or be one's folder.
    pub fn recognise<'a>(root: &Path, clips: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let whole_root = root.canonicalize().map_err(Error::io(root))?;
        let (mut folders, mut strays) = (BTreeMap::<PathBuf, Machine>::new(), Vec::new());
        let mut first_of_layout: Vec<(Layout, &Path)> = Vec::new();
        for path in clips {
            let whole = whole_root.join(path.strip_prefix(root).unwrap_or(path));
            let folder = whole.ancestors().skip(1).find(|folder| !is_layout_folder(folder)).unwrap_or(&whole_root);
            let name = whole.strip_prefix(folder).unwrap_or(&whole);
            let facts = ClipName::parse(name);
            let (layout, is_test) = match (facts.split, facts.label) {
                (Some(Split::Validation | Split::Supplemental), _) => continue,
                (Some(Split::Train), None | Some(Label::Normal)) => (None, false),
                (Some(Split::Test), _) => (Some(Layout::Dcase(edition(name, &facts))), true),
                (None, Some(label)) => (Some(Layout::Mimii), label == Label::Anomalous),
                _ => {
                    strays.push(path.to_owned());
                    continue;
                }
            };
            first_of_layout
                .extend(layout.filter(|new| first_of_layout.iter().all(|(old, _)| old != new)).zip(Some(path)));
            let machine = folders.entry(folder.to_owned()).or_default();
            let section = facts.section.unwrap_or_else(|| "id_00".to_owned());
            let entry = Entry { name: name.to_owned(), path: path.to_owned(), section };
            if is_test { &mut machine.test } else { &mut machine.train }.push(entry);
        }
        let layout = match first_of_layout[..] {
            [(layout, _)] => layout,
            [] => return Err(Error::NoDataset { folder: root.to_owned() }),
            [(_, first), (_, second), ..] => {
                return Err(Error::MixedEditions { first: first.to_owned(), second: second.to_owned() });
            }
        };
        let machines = folders.into_iter().map(|(folder, mut machine)| {
            machine.name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let below = folder.strip_prefix(&whole_root).into_iter().flatten().map(|part| part.to_string_lossy());
            machine.folder =
                below.reduce(|path, part| path + "/" + part).map_or_else(|| machine.name.clone(), Into::into);
            machine.train.sort();
            if layout == Layout::Mimii {
                machine.test_on_first_normal_clips();
            }
            machine.test.sort();
            machine
        });
        Ok(Self { layout, machines: name_apart(join_halves(machines.collect())), strays })
    }
}

fn edition(name: &Path, facts: &ClipName) -> Edition {
    let folder_names_domain = ClipName::parse(name.with_file_name("clip")).domain.is_some();
    match &facts.section {
        Some(section) if section.starts_with("section") && folder_names_domain => Edition::Dcase2021,
        Some(section) if section.starts_with("section") => Edition::Dcase2022,
        _ => Edition::Dcase2020,
    }
}

impl Machine {
    fn test_on_first_normal_clips(&mut self) {
        let count = |entries: &[Entry], section: &str| entries.iter().filter(|entry| entry.section == section).count();
        let sections: BTreeSet<String> = self.test.iter().map(|entry| entry.section.clone()).collect();
        for section in sections {
            let wanted = count(&self.test, &section).min(count(&self.train, &section) / 2);
            self.test.extend(self.train.extract_if(.., |entry| entry.section == section).take(wanted));
        }
    }

    fn shares_a_section_with(&self, other: &Self) -> bool {
        let sections = |machine: &Self| -> BTreeSet<_> {
            machine.train.iter().chain(&machine.test).map(|entry| entry.section.clone()).collect()
        };
        self.name == other.name && !sections(self).is_disjoint(&sections(other))
    }
}

/// Evaluation sets come as one archive to train on and one to test on, which may lie in two folders.
fn join_halves(mut machines: Vec<Machine>) -> Vec<Machine> {
    for half in machines.extract_if(.., |machine| machine.train.is_empty()).collect::<Vec<_>>() {
        match machines.iter_mut().find(|other| other.test.is_empty() && other.shares_a_section_with(&half)) {
            Some(other) => other.test = half.test,
            None => machines.push(half),
        }
    }
    machines.sort_by(|a, b| a.folder.cmp(&b.folder));
    machines
}

/// MIMII has each machine at three noise levels, whose submission files would overwrite each other.
fn name_apart(machines: Vec<Machine>) -> Vec<Machine> {
    let rename = |machine: &Machine| {
        let clashes =
            machines.iter().any(|other| other.folder != machine.folder && other.shares_a_section_with(machine));
        Machine {
            name: if clashes { machine.folder.replace('/', "_") } else { machine.name.clone() },
            ..machine.clone()
        }
    };
    machines.iter().map(rename).collect()
}
