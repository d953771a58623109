//! Fitting and scoring every machine of a DCASE or MIMII data set, with several methods and seeds.
//!
//! ```no_run
//! use stethos::bench::{Benchmark, Format};
//!
//! let results = Benchmark::new("dev_data", "results")?.method("autoencoder")?.method("profile")?.seeds(0..3).run()?;
//! println!("{}", results.table(Format::Text));
//! # Ok::<(), stethos::Error>(())
//! ```

mod checks;
mod record;
mod results;
mod store;
mod submissions;
mod tables;
mod task;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use record::{MethodRecord, Record};
pub use results::{Failure, Results, Set, Standing};
use stethos_audio::LogOptions;
use stethos_eval::Dataset;
pub use store::Outcome;
pub use tables::Format;
pub use task::Task;

use crate::{ActivityLog, AnyMethod, DetectorBuilder, Error, IntoMethod, Method, Result, find_files, methods};

/// A grid of machines, methods and seeds, with the folder that its results go to.
///
/// Unless the [settings](Self::settings) say otherwise, a method that trains a network follows the
/// DCASE baselines: one model for each machine type, and the gamma threshold. Other methods, and all
/// on MIMII, have a model for each section, except those that learn to tell sections apart.
#[derive(Debug)]
#[must_use]
pub struct Benchmark {
    dataset: Dataset,
    /// For each machine, taken when it is first needed.
    digests: Vec<OnceLock<store::Digest>>,
    output: PathBuf,
    methods: Vec<Entrant>,
    seeds: Vec<u64>,
    template: DetectorBuilder,
    truth: Option<PathBuf>,
    activity: Option<ActivityLog>,
}

#[derive(Clone, Debug)]
struct Entrant {
    method: AnyMethod,
    /// `None` for a built-in method, which the release's version stands for.
    revision: Option<String>,
}

impl Benchmark {
    /// Recognises the data set in a folder: DCASE 2020 to 2025 or MIMII, as downloaded, or one machine of it.
    pub fn new(dataset: impl AsRef<Path>, output: impl Into<PathBuf>) -> Result<Self> {
        let mut files = find_files([dataset.as_ref()]);
        // A link to nothing is a clip that cannot be read, which fails its machine alone.
        let broken_link = |error| match error {
            Error::InFile { path, .. } if path.is_symlink() && !path.exists() && path != dataset.as_ref() => Ok(path),
            other => Err(other),
        };
        let links = std::mem::take(&mut files.errors).into_iter().map(broken_link).collect::<Result<Vec<_>>>()?;
        let dataset = Dataset::recognise(dataset.as_ref(), files.paths().chain(links.iter().map(PathBuf::as_path)))?;
        Ok(Self {
            digests: dataset.machines.iter().map(|_| OnceLock::new()).collect(),
            dataset,
            output: output.into(),
            methods: Vec::new(),
            seeds: vec![0],
            template: DetectorBuilder::default(),
            truth: None,
            activity: None,
        })
    }

    /// Adds a built-in method, or an ensemble of them. Without any, the default method is run. The
    /// others are compared with the first.
    pub fn method(self, name: &str) -> Result<Self> {
        self.with(Entrant { method: name.into_method()?, revision: None })
    }

    /// Adds a method of your own. `revision` stands for its code and settings: change it when they
    /// change, or the results of an earlier run will be taken for this one's.
    pub fn own_method(self, method: impl Method, revision: impl Into<String>) -> Result<Self> {
        self.with(Entrant { method: AnyMethod::new(method), revision: Some(revision.into()) })
    }

    /// Runs everything once for each seed. The default is 0 alone.
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
        self.seeds.clear();
        for seed in seeds {
            if !self.seeds.contains(&seed) {
                self.seeds.push(seed);
            }
        }
        self
    }

    /// Takes the settings of every fit, and the callback for events, from a builder. Its method, seed
    /// and checkpoint are not used.
    pub fn settings(self, template: DetectorBuilder) -> Self {
        Self { template, ..self }
    }

    /// The folder that holds `ground_truth_data/`, for clips whose names have no label.
    pub fn truth(self, folder: impl Into<PathBuf>) -> Self {
        Self { truth: Some(folder.into()), ..self }
    }

    /// Reads when the machines ran, for methods that use that, as [`ActivityLog::read_for`] does.
    pub fn activity(self, log: impl AsRef<Path>, options: LogOptions) -> Result<Self> {
        let clips = self.dataset.machines.iter().flat_map(|machine| machine.train.iter().chain(&machine.test));
        Ok(Self {
            activity: Some(ActivityLog::read_for(log, clips.map(|entry| entry.path.as_path()), options)?),
            ..self
        })
    }

    /// What was recognised.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// Does the tasks that are [pending](Self::pending), then [finishes](Self::finish).
    ///
    /// A machine's clips are read once for all its tasks. One that fails is among the results'
    /// failures, and the others go on. After an interruption, a network resumes from its last epoch.
    pub fn run(&self) -> Result<Results> {
        let pending = self.pending()?;
        let (all, mut failures) = (self.tasks().len(), Vec::new());
        let (done, listener) = (all - pending.len(), &self.template.listener);
        if done > 0 {
            listener.notice(format_args!("{done} of {all} fits were done before, with these clips and settings"))?;
        }
        let mut numbers = done + 1..;
        for tasks in pending.chunk_by(|a, b| a.machine == b.machine) {
            let clips =
                self.clips(&tasks[0]).and_then(|clips| if tasks.len() > 1 { self.remember(clips) } else { Ok(clips) });
            for (task, number) in tasks.iter().zip(&mut numbers) {
                listener.notice(format_args!("{task} ({number} of {all})"))?;
                let outcome =
                    clips.as_ref().map(|clips| self.fit_and_score(task, clips, Some(self.stored(task, "checkpoint"))));
                match outcome.as_ref().map_err(|error| *error).and_then(Result::as_ref) {
                    Ok(outcome) => self.record(outcome)?,
                    Err(Error::Cancelled) => return Err(Error::Cancelled),
                    Err(error) => failures.push(Failure::new(task.clone(), error.to_string())),
                }
            }
        }
        self.finish(failures)
    }

    fn with(mut self, entrant: Entrant) -> Result<Self> {
        let name = entrant.method.name();
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_+.=".contains(letter);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            let expected = "letters, digits and - _ + . =, since it names a folder";
            return Err(Error::InvalidSetting { setting: "method's name", expected });
        }
        match self.methods.iter_mut().find(|known| known.method.name() == name) {
            Some(known) => *known = entrant,
            None => self.methods.push(entrant),
        }
        Ok(self)
    }

    fn entrants(&self) -> Vec<Entrant> {
        let default =
            self.methods.is_empty().then(|| Entrant { method: AnyMethod::new(methods::Profile), revision: None });
        self.methods.iter().cloned().chain(default).collect()
    }
}
