use std::path::PathBuf;

use anyhow::Result;
use stethos::Detector;

use super::fit::report_thresholds;
use crate::console::Console;
use crate::inputs::{Annotations, find_healthy};
use crate::outputs::prepare_file;

#[derive(Debug, clap::Args)]
pub(crate) struct Update {
    /// A model of the method `profile`. If the update fails, it stays as it is
    model: PathBuf,
    /// Healthy recordings of the new condition: at least three clips, or three windows of a long one
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write the updated model here, and keep the old one
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    annotations: Annotations,
}

impl Update {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let mut detector = Detector::load(&self.model)?;
        let (files, output) = (find_healthy(&self.inputs, console)?, self.output.as_ref().unwrap_or(&self.model));
        prepare_file(output, files.paths().chain(self.annotations.activity.as_deref()))?;
        detector.update_with(self.annotations.clips(&files, console)?, console.listener())?;
        detector.save(output)?;
        console.note(format_args!("Wrote {}", output.display()));
        report_thresholds(&detector, console);
        Ok(())
    }
}
