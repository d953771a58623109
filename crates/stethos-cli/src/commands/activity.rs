use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use stethos::{ActivityLog, Error};

use crate::console::Console;
use crate::device::DeviceChoice;
use crate::inputs::{Annotations, LogClock, find};
use crate::outputs::prepare_data;

#[derive(Debug, clap::Args)]
pub(crate) struct Activity {
    /// A model of the method `activity` or `activity-gmm`, or an ensemble with one
    model: PathBuf,
    /// Audio files, log-mel .npy files, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The log to write [default: standard output, with paths relative to the current folder]
    #[arg(short, long, value_name = "LOG")]
    output: Option<PathBuf>,
    /// The section of all these clips, for a model fitted with --per-section
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    #[command(flatten)]
    device: DeviceChoice,
}

impl Activity {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let detector = self.device.load(&self.model)?;
        if !detector.detects_activity() {
            bail!(Error::NoActivityDetector { method: detector.method() });
        }
        let files = find(&self.inputs, console)?;
        if let Some(output) = &self.output {
            prepare_data(output, "csv", files.paths().chain([self.model.as_path()]))?;
        }
        let clips = Annotations::new(None, self.section, LogClock::default()).clips(&files, console)?;
        let mut log = ActivityLog::new();
        for (clip, (activity, warnings)) in
            console.each("listening", &clips, |clip| detector.activity_with_warnings(clip))
        {
            console.warn(clip.path(), &warnings);
            clip.path().into_iter().for_each(|path| log.insert(path, activity.clone()));
        }
        match self.output {
            Some(_) if log.clips().len() == 0 => bail!("no clip could be read, so no log was written"),
            Some(output) => Ok(log.write(output)?),
            None => {
                let mut text = Vec::new();
                log.write_to(&mut text, ".")?;
                Ok(std::io::stdout().write_all(&text)?)
            }
        }
    }
}
