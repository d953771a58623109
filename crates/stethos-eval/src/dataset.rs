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
    /// The sections that have no test clips, each with its machine. A machine with only such sections is left out.
    pub untested: Vec<String>,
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
        // A link keeps its own name, which may be the machine's.
        let whole_root = if root.file_name().is_some() { std::path::absolute(root) } else { root.canonicalize() };
        let whole_root = whole_root.map_err(Error::io(root))?;
        let mut folders = BTreeMap::<PathBuf, Vec<Found>>::new();
        for path in clips {
            let whole = whole_root.join(path.strip_prefix(root).unwrap_or(path));
            let folder = whole.ancestors().skip(1).find(|folder| !is_layout_folder(folder)).unwrap_or(&whole_root);
            let name = whole.strip_prefix(folder).unwrap_or(&whole).to_owned();
            let facts = ClipName::parse(&name);
            let section = facts.section.clone().unwrap_or_else(|| "id_00".to_owned());
            if !matches!(facts.split, Some(Split::Validation | Split::Supplemental)) {
                folders
                    .entry(folder.to_owned())
                    .or_default()
                    .push((facts, Entry { name, path: path.to_owned(), section }));
            }
        }
        let strays = take_strays(&mut folders);
        let layout =
            layout_of(folders.values().flatten())?.ok_or_else(|| Error::NoDataset { folder: root.to_owned() })?;
        let machines = folders.into_iter().map(|(folder, found)| Machine::new(&folder, &whole_root, layout, found));
        let mut machines = name_apart(join_halves(machines.collect()));
        let untested = machines.iter().flat_map(Machine::untested).collect();
        machines.retain(|machine| !machine.test.is_empty());
        Ok(Self { layout, machines, strays, untested })
    }
}

/// A clip, and what its path below its machine's folder says.
type Found = (ClipName, Entry);

/// Removes the clips that are unlike their neighbours or have no role, and folders within a machine's own.
fn take_strays(folders: &mut BTreeMap<PathBuf, Vec<Found>>) -> Vec<PathBuf> {
    let (mut strays, mut machines) = (Vec::new(), Vec::<PathBuf>::new());
    // A folder sorts before those within it.
    for (folder, found) in folders.iter_mut() {
        let is_nested = machines.iter().any(|machine| {
            folder
                .strip_prefix(machine)
                .is_ok_and(|below| below.iter().next().is_some_and(|first| is_layout_folder(first.as_ref())))
        });
        let has_sections = found.iter().any(|(facts, _)| facts.section.is_some());
        let tests = found.iter().filter(|(facts, _)| facts.split == Some(Split::Test) && facts.label.is_some());
        let labelled: BTreeSet<String> = tests.map(|(_, entry)| entry.section.clone()).collect();
        let is_stray = |(facts, entry): &mut Found| {
            let has_role = match facts.split {
                Some(Split::Train) => facts.label != Some(Label::Anomalous),
                Some(_) => facts.label.is_some() || !labelled.contains(&entry.section),
                None => facts.label.is_some(),
            };
            is_nested || !has_role || has_sections && facts.section.is_none()
        };
        strays.extend(found.extract_if(.., is_stray).map(|(_, entry)| entry.path));
        machines.extend(found.first().map(|_| folder.clone()));
    }
    folders.retain(|_, found| !found.is_empty());
    strays
}

/// The layout that the test clips agree on.
fn layout_of<'a>(clips: impl Iterator<Item = &'a Found>) -> Result<Option<Layout>> {
    let mut layouts = clips.filter(|(facts, _)| facts.split != Some(Split::Train)).map(|(facts, entry)| {
        let folder_names_domain = || ClipName::parse(entry.name.with_file_name("clip")).domain.is_some();
        let layout = match (facts.split, entry.section.starts_with("section")) {
            (None, _) => Layout::Mimii,
            (_, false) => Layout::Dcase(Edition::Dcase2020),
            (_, true) if folder_names_domain() => Layout::Dcase(Edition::Dcase2021),
            (_, true) => Layout::Dcase(Edition::Dcase2022),
        };
        (layout, &entry.path)
    });
    let Some((layout, first)) = layouts.next() else { return Ok(None) };
    match layouts.find(|(other, _)| *other != layout) {
        Some((_, second)) => Err(Error::MixedEditions { first: first.clone(), second: second.clone() }),
        None => Ok(Some(layout)),
    }
}

fn sections(entries: &[Entry]) -> BTreeSet<String> {
    entries.iter().map(|entry| entry.section.clone()).collect()
}

impl Machine {
    fn new(folder: &Path, root: &Path, layout: Layout, mut found: Vec<Found>) -> Self {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let below = folder.strip_prefix(root).into_iter().flatten().map(|part| part.to_string_lossy());
        let folder = below.reduce(|path, part| path + "/" + part).map_or_else(|| name.clone(), Into::into);
        let mut machine = Self { folder, name, ..Self::default() };
        found.sort_by(|a, b| a.1.cmp(&b.1));
        for (facts, entry) in found {
            let is_test = facts.split == Some(Split::Test) || facts.label == Some(Label::Anomalous);
            if is_test { &mut machine.test } else { &mut machine.train }.push(entry);
        }
        if layout == Layout::Mimii {
            machine.test_on_first_normal_clips();
        }
        machine
    }

    fn untested(&self) -> Vec<String> {
        sections(&self.train)
            .difference(&sections(&self.test))
            .map(|section| format!("{} {section}", self.folder))
            .collect()
    }

    fn test_on_first_normal_clips(&mut self) {
        let count = |entries: &[Entry], section: &str| entries.iter().filter(|entry| entry.section == section).count();
        for section in sections(&self.test) {
            let wanted = count(&self.test, &section).min(count(&self.train, &section) / 2);
            self.test.extend(self.train.extract_if(.., |entry| entry.section == section).take(wanted));
        }
        self.test.sort();
    }

    fn shares_a_section_with(&self, other: &Self) -> bool {
        let all = |machine: &Self| &sections(&machine.train) | &sections(&machine.test);
        self.name == other.name && !all(self).is_disjoint(&all(other))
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
