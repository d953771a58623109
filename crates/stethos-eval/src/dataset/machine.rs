use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Layout;
use super::found::Found;
use crate::name::{Label, Split};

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

fn sections(entries: &[Entry]) -> BTreeSet<String> {
    entries.iter().map(|entry| entry.section.clone()).collect()
}

impl Machine {
    pub(super) fn new(folder: &Path, root: &Path, layout: Layout, mut found: Vec<Found>) -> Self {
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

    pub(super) fn untested(&self) -> Vec<String> {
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
pub(super) fn join_halves(mut machines: Vec<Machine>) -> Vec<Machine> {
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
pub(super) fn name_apart(machines: Vec<Machine>) -> Vec<Machine> {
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
