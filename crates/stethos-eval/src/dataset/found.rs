//! What the clips' paths say, before they are arranged.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Entry, Layout};
use crate::error::{Error, Result};
use crate::name::{ClipName, Edition, Label, Split, is_layout_folder};

/// A clip, and what its path below its machine's folder says.
pub(super) type Found = (ClipName, Entry);

/// Removes the clips that are unlike their neighbours or have no role, and folders within a machine's own.
pub(super) fn take_strays(folders: &mut BTreeMap<PathBuf, Vec<Found>>) -> Vec<PathBuf> {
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
pub(super) fn layout_of<'a>(clips: impl Iterator<Item = &'a Found>) -> Result<Option<Layout>> {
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
