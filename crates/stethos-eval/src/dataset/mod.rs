//! Which clips of a downloaded data set are for training and which for testing.

mod found;
mod machine;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::found::{Found, layout_of, take_strays};
pub use self::machine::{Entry, Machine};
use self::machine::{join_halves, name_apart};
use crate::error::{Error, Result};
use crate::name::{ClipName, Edition, Split, is_layout_folder};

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
