//! The grid, and doing one cell of it.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stethos_eval::{Entry, Layout, Machine};

use super::{Benchmark, Entrant, Outcome};
use crate::fit::Settings;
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

    /// Fits and scores, and writes nothing.
    pub fn run_task(&self, task: &Task) -> Result<Outcome> {
        self.fit_and_score(task, &self.clips(task)?, None)
    }

    pub(super) fn fit_and_score(&self, task: &Task, clips: &Clips, checkpoint: Option<PathBuf>) -> Result<Outcome> {
        let ((_, entrant), key) = (self.find(task)?, self.key(task)?);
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
            threshold: settings.threshold.or(Some(rule)),
            per_section: settings.per_section.or(Some(per_section)),
            ..settings
        }
    }

    pub(super) fn find(&self, task: &Task) -> Result<(usize, Entrant)> {
        let index = self.dataset.machines.iter().position(|machine| machine.folder == task.machine);
        let entrant = self.entrants().into_iter().find(|entrant| entrant.method.name() == task.method);
        index.zip(entrant).ok_or(Error::InvalidSetting { setting: "task", expected: "one of the benchmark's" })
    }

    /// The clips of the task's machine.
    pub(super) fn clips(&self, task: &Task) -> Result<Clips> {
        let Machine { train, test, .. } = &self.dataset.machines[self.find(task)?.0];
        if train.is_empty() {
            return Err(Error::NoTrainingClips);
        }
        let uses_log = self.entrants().iter().any(|entrant| entrant.method.needs().activity != Labels::Unused);
        let clip = |entry: &Entry| {
            let activity =
                self.activity.as_ref().filter(|_| uses_log).map(|log| log.activity(&entry.path)).transpose()?;
            Ok(activity.into_iter().fold(Clip::file(&entry.path).with_section(&entry.section), Clip::with_activity))
        };
        let all = |entries: &[Entry]| entries.iter().map(clip).collect::<Result<_>>();
        Ok(Clips { train: all(train)?, test: all(test)? })
    }

    /// The same clips with their log-mels in memory, for several fits.
    pub(super) fn remember(&self, clips: Clips) -> Result<Clips> {
        let (front_end, _) = self.template.front_end(&clips.train)?;
        let all = |clips| self.template.listener.map(Stage::Reading, clips, |clip| front_end.remember(clip));
        Ok(Clips { train: all(&clips.train)?, test: all(&clips.test)? })
    }
}
