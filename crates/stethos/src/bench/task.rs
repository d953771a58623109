//! One fit of one machine, and keeping what it gave.

use std::fmt;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stethos_eval::{Entry, Layout, Machine};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Benchmark, Entrant};
use crate::fit::Settings;
use crate::output::write_whole;
use crate::{Clip, DetectorBuilder, Error, Labels, Result, Stage, ThresholdRule};

/// One cell of a benchmark's grid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// The machine's folder below the data set's.
    pub machine: String,
    /// The method's name.
    pub method: String,
    /// The seed of the fit.
    pub seed: u64,
}

/// What a task gave. It can be sent to another process, which [records](Benchmark::record) it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    task: Task,
    /// A hash of the release, the settings and the clips.
    key: String,
    /// Each test clip's score and decision.
    pub(super) verdicts: Vec<(f64, bool)>,
}

pub(super) struct Clips {
    train: Vec<Clip>,
    test: Vec<Clip>,
}

impl fmt::Display for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, {}, seed {}", self.machine, self.method, self.seed)
    }
}

impl Benchmark {
    /// The grid, machine by machine.
    pub fn tasks(&self) -> Vec<Task> {
        let mut tasks = Vec::new();
        for machine in &self.dataset.machines {
            for Entrant { method, .. } in self.entrants() {
                let task = |&seed| Task { machine: machine.folder.clone(), method: method.name(), seed };
                tasks.extend(self.seeds.iter().map(task));
            }
        }
        tasks
    }

    /// The tasks of which the output folder has no outcome for these very clips and settings. It also
    /// checks the settings and the folders, so that a mistake shows before any work is done.
    pub fn pending(&self) -> Result<Vec<Task>> {
        self.template.settings.check()?;
        if self.seeds.is_empty() {
            return Err(Error::InvalidSetting { setting: "number of seeds", expected: "at least 1" });
        }
        self.truth.iter().try_for_each(|truth| stethos_eval::check_truth(truth))?;
        self.claim_folders()?;
        Ok(self.tasks().into_iter().filter(|task| self.outcome(task).is_none()).collect())
    }

    /// Fits and scores, and writes nothing.
    pub fn run_task(&self, task: &Task) -> Result<Outcome> {
        self.run_sharing(task, &mut None, false, None)
    }

    /// Stores an outcome in the output folder. One of other clips or settings is refused.
    pub fn record(&self, outcome: &Outcome) -> Result<()> {
        if !self.is_current(outcome) {
            return Err(Error::ForeignOutcome { task: outcome.task.to_string() });
        }
        self.claim_folders()?;
        write_whole(&self.stored(&outcome.task, "json"), &serde_json::to_vec(outcome).map_err(Error::damaged)?)?;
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

    /// `clips` holds the machine's clips from one task to the next; with `shares` as log-mels.
    pub(super) fn run_sharing(
        &self,
        task: &Task,
        clips: &mut Option<Clips>,
        shares: bool,
        checkpoint: Option<PathBuf>,
    ) -> Result<Outcome> {
        let ((index, entrant), key) = (self.find(task)?, self.key(task)?);
        let clips = match clips {
            Some(clips) => clips,
            None => clips.insert(self.clips(&self.dataset.machines[index], shares)?),
        };
        let builder = DetectorBuilder {
            method: Some(Ok(entrant.method.clone())),
            settings: Settings { seed: task.seed, ..self.settings_of(&entrant) },
            denoiser: self.template.denoiser.clone(),
            // A result that hides a lost clip would be taken up again without a word.
            listener: self.template.listener.clone().skipping(false),
            checkpoint,
        };
        let detector = builder.fit(&clips.train)?;
        let listener = &self.template.listener;
        let verdicts = listener.map(Stage::Scoring, &clips.test, |clip| {
            let verdict = detector.score(clip)?;
            listener.warn(clip, &verdict.warnings)?;
            Ok((verdict.score, verdict.anomalous))
        })?;
        Ok(Outcome { task: task.clone(), key, verdicts })
    }

    /// The template's settings, with the benchmark's defaults filled in.
    pub(super) fn settings_of(&self, entrant: &Entrant) -> Settings {
        let (settings, needs) = (self.template.settings, entrant.method.needs());
        let rule = if needs.single_fit { ThresholdRule::Gamma } else { ThresholdRule::Calibrated };
        let per_section = !needs.sections && (!needs.single_fit || self.dataset.layout == Layout::Mimii);
        Settings {
            seed: 0,
            threshold: settings.threshold.or(Some(rule)),
            per_section: settings.per_section.or(Some(per_section)),
            ..settings
        }
    }

    /// A hash of the names, the bytes and the labels of a machine's clips.
    pub(super) fn digest(&self, index: usize) -> u64 {
        *self.digests[index].get_or_init(|| {
            let Machine { train, test, .. } = &self.dataset.machines[index];
            let of_entry = |Entry { name, path, .. }: &Entry| {
                let activity = self.activity.as_ref().and_then(|log| log.activity(path).ok());
                xxh3_64(
                    format!("{:?}{:?}{activity:?}", name.iter().collect::<Vec<_>>(), digest_file(path).ok()).as_bytes(),
                )
            };
            let digests: Vec<u64> = train.par_iter().chain(test).map(of_entry).collect();
            xxh3_64(bytemuck::cast_slice(&digests))
        })
    }

    fn is_current(&self, Outcome { task, key, verdicts }: &Outcome) -> bool {
        self.key(task).is_ok_and(|own| own == *key)
            && self.find(task).is_ok_and(|(index, _)| self.dataset.machines[index].test.len() == verdicts.len())
    }

    fn key(&self, task: &Task) -> Result<String> {
        let (index, entrant) = self.find(task)?;
        let parts = (env!("CARGO_PKG_VERSION"), task, self.method_record(&entrant)?, self.digest(index));
        Ok(format!("{:016x}", xxh3_64(&serde_json::to_vec(&parts).map_err(Error::damaged)?)))
    }

    fn find(&self, task: &Task) -> Result<(usize, Entrant)> {
        let index = self.dataset.machines.iter().position(|machine| machine.folder == task.machine);
        let entrant = self.entrants().into_iter().find(|entrant| entrant.method.name() == task.method);
        index.zip(entrant).ok_or(Error::InvalidSetting { setting: "task", expected: "one of the benchmark's" })
    }

    fn clips(&self, machine: &Machine, as_log_mels: bool) -> Result<Clips> {
        if machine.test.is_empty() {
            return Err(Error::NoTestClips);
        }
        let uses_log = self.entrants().iter().any(|entrant| entrant.method.needs().activity != Labels::Unused);
        let clip = |entry: &Entry| {
            let activity =
                self.activity.as_ref().filter(|_| uses_log).map(|log| log.activity(&entry.path)).transpose()?;
            Ok(activity.into_iter().fold(Clip::file(&entry.path).with_section(&entry.section), Clip::with_activity))
        };
        let mut train = machine.train.iter().chain(&machine.test).map(clip).collect::<Result<Vec<_>>>()?;
        if as_log_mels {
            let (front_end, _) = self.template.front_end(&train[..machine.train.len()])?;
            train = self.template.listener.map(Stage::Reading, &train, |clip| front_end.remember(clip))?;
        }
        Ok(Clips { test: train.split_off(machine.train.len()), train })
    }
}

fn digest_file(path: &Path) -> std::io::Result<u64> {
    let (mut hash, mut file) = (Xxh3::new(), BufReader::with_capacity(1 << 16, File::open(path)?));
    while let piece @ [_, ..] = file.fill_buf()? {
        hash.update(piece);
        let length = piece.len();
        file.consume(length);
    }
    Ok(hash.digest())
}
