use std::path::{Path, PathBuf};

use anyhow::Result;
use stethos::{ActivityLog, Files, Mixer};

use crate::console::Console;
use crate::inputs::{ChannelChoice, LogClock, find};
use crate::outputs::{prepare, wav_targets};

#[derive(Debug, clap::Args)]
pub(crate) struct Mix {
    /// Audio files, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Recordings of noise, or folders of them. Each clip gets a random stretch
    #[arg(long, required = true, num_args = 1..)]
    noise: Vec<PathBuf>,
    /// The ratio, in dB, of the clips' mean power to the noise's
    #[arg(long, value_name = "DB", allow_negative_numbers = true, value_parser = parse_snr)]
    snr: f64,
    /// The folder for the mixtures, which are 32-bit float WAV files
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The clips whose mean power counts [default: the inputs]. For test clips, give the training clips
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    reference: Vec<PathBuf>,
    /// The inputs' on/off log. Its rows are added to DIR/activity.csv
    #[arg(long, value_name = "LOG")]
    activity: Option<PathBuf>,
    #[command(flatten)]
    clock: LogClock,
    /// The same clips and seed give the same mixtures
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    channel: ChannelChoice,
}

fn parse_snr(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|snr| Mixer::SNRS_DB.contains(snr)).ok_or("expected a number of decibels from -100 to 100")
}

impl Mix {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let paths = |files: &Files| files.paths().map(Path::to_owned).collect::<Vec<_>>();
        let files = find(&self.inputs, console)?;
        let (clips, noise) = (paths(&files), paths(&find(&self.noise, console)?));
        let reference = if self.reference.is_empty() { clips.clone() } else { paths(&find(&self.reference, console)?) };
        let log = self.clock.read(self.activity.as_deref(), &files)?;
        let mixer = Mixer::new(&clips, &reference, &noise, self.channel.channel, self.seed)?;

        let (targets, log_path) = (wav_targets(&files, &self.output)?, self.output.join("activity.csv"));
        let outputs =
            targets.iter().map(|(_, target)| target.as_path()).chain(log.as_ref().map(|_| log_path.as_path()));
        prepare(outputs, clips.iter().chain(&noise).chain(&reference).chain(&self.activity).map(PathBuf::as_path))?;
        // An earlier call may have mixed other clips into this folder.
        let mut new_log =
            if log.is_some() && log_path.exists() { ActivityLog::read(&log_path)? } else { ActivityLog::new() };

        let written = console.each("mixing", &targets, |(clip, target)| {
            let activity = log.as_ref().map(|log| log.activity(clip)).transpose()?;
            let warnings = mixer.mix_file(clip, self.snr, activity.as_ref(), target)?;
            Ok((activity, warnings))
        });
        for ((clip, target), (activity, warnings)) in &written {
            console.warn(Some(clip), warnings);
            activity.iter().for_each(|activity| new_log.insert(target, activity.clone()));
        }
        if log.is_some() {
            new_log.write(&log_path)?;
        }
        console.note(format_args!("Wrote {} mixtures to {}", written.len(), self.output.display()));
        Ok(())
    }
}
