use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::Result;
use stethos::{Clip, Detector, Files, Verdict};

use super::score::{match_annotations, warn};
use crate::console::Console;
use crate::device::DeviceChoice;
use crate::inputs::{Annotations, find, find_healthy};
use crate::outputs::prepare_file;

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Report {
    /// A model written by `fit`
    pub(super) model: PathBuf,
    /// Audio files, log-mel .npy files, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    pub(super) output: PathBuf,
    /// Healthy sound to show beside the worst clips [default: the most typical among the inputs]
    #[arg(long, value_name = "INPUT")]
    healthy: Vec<PathBuf>,
    #[command(flatten)]
    annotations: Annotations,
    #[command(flatten)]
    device: DeviceChoice,
}

impl Report {
    pub(super) fn run(mut self, console: &Console) -> Result<()> {
        let log = self.annotations.activity.clone();
        let detector = self.device.load(&self.model)?;
        match_annotations(&detector, &mut self.annotations, console)?;
        let (files, healthy) = (find(&self.inputs, console)?, find_healthy(&self.healthy, console)?);
        prepare_file(&self.output, files.paths().chain(healthy.paths()).chain([&*self.model]).chain(log.as_deref()))?;

        let mut problems = Vec::new();
        let verdicts = self.judge(&detector, &files, &mut problems, console)?;
        let healthy = self.judge(&detector, &healthy, &mut problems, console)?;
        problems.sort();
        let page = stethos_report::Report::new(&detector, verdicts.iter().map(|(clip, verdict)| (clip, verdict)))
            .healthy(healthy.iter().map(|(clip, verdict)| (clip, verdict)))
            .title(self.model.file_name().unwrap_or_default().display())
            .problems(problems)
            .render()?;
        page.omissions().iter().for_each(|error| console.fail(error));
        page.save(&self.output)?;
        console.note(format_args!("wrote {}; open it in a browser", self.output.display()));
        Ok(())
    }

    /// Scores as `score` does, and keeps each failure for the page too, whose reader sees no terminal.
    fn judge(
        &self,
        detector: &Detector,
        files: &Files,
        problems: &mut Vec<String>,
        console: &Console,
    ) -> Result<Vec<(Clip, Verdict)>> {
        let clips = self.annotations.clips(files, console)?;
        let logged: HashSet<&Path> = clips.iter().filter_map(Clip::path).collect();
        let unlogged = files.paths().filter(|path| !logged.contains(path));
        problems
            .extend(unlogged.map(|path| format!("{}: the activity log has no usable entry for it", path.display())));
        problems.extend(files.errors.iter().map(ToString::to_string));

        let (sender, failures) = mpsc::channel();
        let score = |clip: &Clip| detector.score(clip).inspect_err(|error| drop(sender.send(error.to_string())));
        let verdicts = console.each("scoring", &clips, score);
        problems.extend(failures.try_iter());
        warn(&verdicts, true, console);
        Ok(verdicts.into_iter().map(|(clip, verdict)| (clip.clone(), verdict)).collect())
    }
}
