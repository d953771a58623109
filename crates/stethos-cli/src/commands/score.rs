use std::path::PathBuf;

use anyhow::{Result, bail};
use stethos::{Clip, Detector, Error, Labels, Verdict};

use crate::console::Console;
use crate::device::DeviceChoice;
use crate::inputs::{Annotations, find};
use crate::verdicts::{self, Format};

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Score {
    /// A model written by `fit`
    pub(super) model: PathBuf,
    /// Audio files, log-mel .npy files, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,
    /// How to print the verdicts
    #[arg(long, default_value = "table")]
    format: Format,
    /// Print every window of a long file, with its start and end
    #[arg(long)]
    windows: bool,
    /// Exit with status 3 if any row is anomalous
    #[arg(long)]
    fail_on_anomaly: bool,
    #[command(flatten)]
    annotations: Annotations,
    #[command(flatten)]
    device: DeviceChoice,
}

impl Score {
    pub(super) fn run(mut self, console: &Console) -> Result<()> {
        let detector = self.device.load(&self.model)?;
        match_annotations(&detector, &mut self.annotations, console)?;
        let clips = self.annotations.clips(&find(&self.inputs, console)?, console)?;
        let verdicts = console.each("scoring", &clips, |clip| detector.score(clip));
        warn(&verdicts, self.windows, console);
        let anomalous = verdicts.iter().filter(|(_, verdict)| verdict.anomalous).count();
        let any_window = || verdicts.iter().flat_map(|(_, verdict)| &verdict.windows).any(|window| window.anomalous);
        if self.fail_on_anomaly && (anomalous > 0 || self.windows && any_window()) {
            console.fail_on_anomaly();
        }
        verdicts::print(&verdicts, self.format, self.windows)?;
        if matches!(self.format, Format::Table) && verdicts.len() > 1 {
            console.note(format_args!("{anomalous} of {} files are anomalous", verdicts.len()));
        }
        Ok(())
    }
}

/// Asks for an activity log that the model needs, and drops one that it would not use.
pub(super) fn match_annotations(detector: &Detector, annotations: &mut Annotations, console: &Console) -> Result<()> {
    match (detector.needs().activity, &annotations.activity) {
        (Labels::FitAndScore, None) => bail!(Error::MissingActivity { method: detector.method() }),
        (Labels::Unused | Labels::Fit, Some(_)) => {
            console.note(format_args!("note: this model of {} does not use --activity to score", detector.method()));
            annotations.activity = None;
        }
        _ => {}
    }
    Ok(())
}

/// Reports what may weaken each verdict.
pub(super) fn warn(verdicts: &[(&Clip, Verdict)], shows_windows: bool, console: &Console) {
    verdicts.iter().for_each(|(clip, verdict)| console.warn(clip.path(), &caveats(verdict, shows_windows)));
}

fn caveats(verdict: &Verdict, shows_windows: bool) -> Vec<String> {
    let mut caveats: Vec<String> = verdict.warnings.iter().map(ToString::to_string).collect();
    if let Some(hertz) = verdict.judged_below_hz {
        caveats.push(format!(
            "it holds nothing above {hertz:.0} Hz, as after a codec, so only what lies below was judged"
        ));
    }
    if verdict.silent_seconds > 0.0 {
        caveats.push(format!("about {:.0} s of it are digital silence, and were not judged", verdict.silent_seconds));
    }
    let passing = verdict.windows.windows(2).find(|pair| pair.iter().all(|window| window.anomalous));
    if let Some(pair) = passing.filter(|_| !verdict.anomalous && !shows_windows) {
        caveats.push(format!("it is unusual from {:.0} s, but too briefly for an alarm; see --windows", pair[0].start));
    }
    caveats
}
