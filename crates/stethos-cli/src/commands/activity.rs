use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use stethos::audio::Warning;
use stethos::{ActivityLog, Clip, Detector, Error, Spectrogram};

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
        for (clip, (activity, warnings)) in console.each("listening", &clips, |clip| listen(&detector, clip)) {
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

/// When the machine ran, and the faults of the file. A dead microphone must not pass for a machine at rest.
fn listen(detector: &Detector, clip: &Clip) -> Result<(stethos::Activity, Vec<Warning>), Error> {
    let (log_mel, warnings) = detector.front_end().log_mel(clip)?;
    if Spectrogram::is_silence(log_mel.values()) {
        let in_file = |cause, path: &Path| Error::InFile { path: path.to_owned(), cause: Box::new(cause) };
        return Err(clip.path().into_iter().fold(Error::NoSignal, in_file));
    }
    Ok((detector.activity(clip)?, warnings))
}
