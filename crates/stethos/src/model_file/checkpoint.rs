//! The file from which an interrupted fit goes on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use stethos_nn::{Checkpoints, Snapshot};

use super::container;
use crate::event::Listener;
use crate::{Error, Result, State};

const KIND: &str = "checkpoint";

/// The epochs that each network of a fit has done, by the number of its run.
type Header = BTreeMap<String, usize>;
type Snapshots = BTreeMap<String, Snapshot>;

#[derive(Debug)]
struct CheckpointFile {
    path: PathBuf,
    listener: Listener,
    contents: Mutex<Contents>,
}

#[derive(Debug, Default)]
struct Contents {
    /// Those that this fit has not asked for yet. They are of other data or settings if it never does.
    found: Snapshots,
    own: Snapshots,
    has_failed: bool,
}

/// Deletes a [checkpoint](crate::DetectorBuilder::checkpoint) whose model has been saved. Any other
/// file of that name is left as it is.
pub fn remove_checkpoint(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    read(path).map_or(Ok(()), |_| std::fs::remove_file(path).map_err(|cause| Error::Io(cause).in_file(path)))
}

/// `None` without a path, and with a notice if the name belongs to another kind of file.
pub(crate) fn open(path: Option<&Path>, listener: &Listener) -> Result<Option<Arc<dyn Checkpoints>>> {
    let Some(path) = path else { return Ok(None) };
    let found = match read(path) {
        Ok(found) => found,
        Err(_) if !path.exists() => Snapshots::new(),
        Err(error) => {
            return listener
                .notice(format_args!("this fit keeps no checkpoint until that file is moved or deleted: {error}"))
                .map(|()| None);
        }
    };
    let contents = Mutex::new(Contents { found, ..Contents::default() });
    Ok(Some(Arc::new(CheckpointFile { path: path.to_owned(), listener: listener.clone(), contents })))
}

fn read(path: &Path) -> Result<Snapshots> {
    container::read(path, KIND, |header: Header, state| {
        let snapshot = |(run, epochs): (String, usize)| {
            let state = state.child(&run);
            Ok((
                run,
                Snapshot { epochs, weights: state.f32s("weights")?.into(), moments: state.f32s("moments")?.into() },
            ))
        };
        header.into_iter().map(snapshot).collect()
    })
}

fn write(path: &Path, snapshots: &Snapshots) -> Result<()> {
    let header: Header = snapshots.iter().map(|(run, snapshot)| (run.clone(), snapshot.epochs)).collect();
    let state = snapshots.iter().fold(State::default(), |state, (run, Snapshot { weights, moments, .. })| {
        state.with_child(run, State::default().with_f32s("weights", &**weights).with_f32s("moments", &**moments))
    });
    container::write(path, KIND, &header, &state)
}

impl CheckpointFile {
    fn notice(&self, notice: &str) {
        // A wish to stop is heard again at the next step.
        let _ = self.listener.notice(notice);
    }
}

impl Checkpoints for CheckpointFile {
    fn load(&self, run: u64) -> Option<Snapshot> {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let (run, snapshot) = contents.found.remove_entry(&run.to_string())?;
        self.notice(&format!("resuming after epoch {}, from {}", snapshot.epochs, self.path.display()));
        contents.own.insert(run, snapshot.clone());
        Some(snapshot)
    }

    fn save(&self, run: u64, snapshot: Snapshot) {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        contents.own.insert(run.to_string(), snapshot);
        if let Err(error) = write(&self.path, &contents.own)
            && !std::mem::replace(&mut contents.has_failed, true)
        {
            self.notice(&format!("the fit goes on, but its progress could not be kept: {error}"));
        }
    }
}
