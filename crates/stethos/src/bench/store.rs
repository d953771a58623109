//! Keeping what tasks gave, and knowing whether it still holds.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stethos_eval::{Entry, Machine};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Benchmark, Task};
use crate::output::write_json;
use crate::{Error, Result};

/// What a task gave. It can be sent to another process, which [records](Benchmark::record) it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub(super) task: Task,
    /// A hash of the release, the settings and the clips.
    pub(super) key: String,
    /// Each test clip's score and decision.
    pub(super) verdicts: Vec<(f64, bool)>,
}

/// What the bytes of a machine's clips tell.
#[derive(Debug)]
pub(super) struct Digest {
    /// Of the clips' names, bytes and on/off labels.
    pub(super) hash: u64,
    /// Each test clip that has the bytes of another clip, with that clip.
    pub(super) copies: Vec<(PathBuf, PathBuf)>,
}

impl Benchmark {
    /// The tasks of which the output folder has no outcome for these very clips and settings.
    ///
    /// It first checks the settings and the truth, and makes the output folder, so that a mistake shows
    /// before any work is done.
    pub fn pending(&self) -> Result<Vec<Task>> {
        self.check()?;
        self.claim_output()?;
        Ok(self.tasks().into_iter().filter(|task| self.outcome(task).is_none()).collect())
    }

    /// Stores an outcome in the output folder. One of other clips or settings is refused.
    pub fn record(&self, outcome: &Outcome) -> Result<()> {
        if !self.is_current(outcome) {
            return Err(Error::ForeignOutcome { task: outcome.task.to_string() });
        }
        if !self.store().exists() {
            self.claim_output()?;
        }
        write_json(&self.stored(&outcome.task, "json"), outcome)?;
        #[cfg(feature = "networks")]
        crate::remove_checkpoint(self.stored(&outcome.task, "checkpoint"))?;
        Ok(())
    }

    pub(super) fn outcome(&self, task: &Task) -> Option<Outcome> {
        let outcome: Outcome = serde_json::from_slice(&fs::read(self.stored(task, "json")).ok()?).ok()?;
        Some(outcome).filter(|outcome| outcome.task == *task && self.is_current(outcome))
    }

    /// The folder of outcomes and checkpoints.
    pub(super) fn store(&self) -> PathBuf {
        self.output.join(".runs")
    }

    pub(super) fn stored(&self, task: &Task, extension: &str) -> PathBuf {
        self.store().join(format!("{:016x}.{extension}", xxh3_64(task.to_string().as_bytes())))
    }

    pub(super) fn key(&self, task: &Task) -> Result<String> {
        let (index, entrant) = self.find(task)?;
        let parts = (env!("CARGO_PKG_VERSION"), task, self.method_record(&entrant)?, self.digest(index).hash);
        Ok(format!("{:016x}", xxh3_64(&serde_json::to_vec(&parts).map_err(Error::damaged)?)))
    }

    pub(super) fn digest(&self, machine: usize) -> &Digest {
        self.digests[machine].get_or_init(|| {
            let Machine { train, test, .. } = &self.dataset.machines[machine];
            let digest = |Entry { name, path, .. }: &Entry| {
                let (bytes, activity) =
                    (hash_file(path).ok(), self.activity.as_ref().and_then(|log| log.activity(path).ok()));
                (bytes, xxh3_64(format!("{:?}{bytes:?}{activity:?}", name.iter().collect::<Vec<_>>()).as_bytes()))
            };
            let (bytes, hashes): (Vec<_>, Vec<u64>) = train.par_iter().chain(test).map(digest).unzip();
            let (mut seen, mut copies) = (HashMap::new(), Vec::new());
            for (index, (entry, bytes)) in train.iter().chain(test).zip(bytes).enumerate() {
                let original = bytes.and_then(|bytes| seen.insert(bytes, &entry.path)).filter(|_| index >= train.len());
                copies.extend(original.map(|original| (entry.path.clone(), original.clone())));
            }
            Digest { hash: xxh3_64(bytemuck::cast_slice(&hashes)), copies }
        })
    }

    fn is_current(&self, Outcome { task, key, verdicts }: &Outcome) -> bool {
        self.key(task).is_ok_and(|own| own == *key)
            && self.find(task).is_ok_and(|(index, _)| self.dataset.machines[index].test.len() == verdicts.len())
    }
}

fn hash_file(path: &Path) -> std::io::Result<u64> {
    let (mut hash, mut file) = (Xxh3::new(), BufReader::with_capacity(1 << 16, File::open(path)?));
    while let piece @ [_, ..] = file.fill_buf()? {
        hash.update(piece);
        let length = piece.len();
        file.consume(length);
    }
    Ok(hash.digest())
}
