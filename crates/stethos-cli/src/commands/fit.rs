use std::path::PathBuf;

use anyhow::{Result, bail};
use stethos::{AnyMethod, Channel, Clip, Detector, DetectorBuilder, Labels, methods, remove_checkpoint};

use crate::console::Console;
use crate::fitting::{FitOptions, METHODS, parse_method};
use crate::inputs::{Annotations, find_healthy, positive};
use crate::live::listening::record;
use crate::live::source::SourceOptions;
use crate::outputs::{checkpoint_of, prepare_file};

#[derive(Debug, Default, clap::Args)]
#[command(after_help = METHODS)]
pub(crate) struct Fit {
    /// Audio files, log-mel .npy files, or folders of them. With --listen: `-`, one file, or none for the microphone
    #[arg(required_unless_present = "listen", value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,
    /// The model file to write. If the fit fails, an existing one stays as it is
    #[arg(short, long, value_name = "MODEL")]
    pub(super) output: PathBuf,
    /// How to learn and score; see below
    #[arg(long, value_name = "M", default_value = methods::DEFAULT, value_parser = parse_method)]
    method: Option<AnyMethod>,
    #[command(flatten)]
    annotations: Annotations,
    /// Fit a model and a threshold for each section
    #[arg(long)]
    per_section: bool,
    /// The same clips and seed give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    options: FitOptions,
    /// Learn from this many seconds of live sound; 1000 can promise the default false-alarm rate
    #[arg(long, value_name = "SECONDS", value_parser = positive, conflicts_with = "activity", help_heading = "Live sound")]
    listen: Option<f32>,
    #[command(flatten)]
    source: SourceOptions,
}

impl Fit {
    pub(super) fn run(mut self, console: &Console) -> Result<()> {
        if self.listen.is_some() || self.inputs.iter().any(|input| input == "-") {
            return self.run_live(console);
        }
        let files = find_healthy(&self.inputs, console)?;
        prepare_file(
            &self.output,
            files.paths().chain(self.annotations.activity.as_deref()).chain(self.options.denoiser.as_deref()),
        )?;
        if let Some(method) = self.method.as_ref().filter(|method| method.needs().activity == Labels::Unused)
            && self.annotations.activity.take().is_some()
        {
            console.note(format_args!("note: the method {} does not use --activity", method.name()));
        }
        if self.options.sets_training() && self.method.as_ref().is_some_and(|method| !method.needs().single_fit) {
            console.note("note: this method trains no network, so it does not use --epochs or --learning-rate");
        }
        let failures = console.failures();
        let detector = self.builder(console)?.fit(self.annotations.clips(&files, console)?)?;
        self.save(&detector)?;

        let skipped = console.failures() - failures;
        let (used, others) = (files.paths().len() - skipped, skipped + files.ignored);
        console.note(format_args!(
            "Fitted {} on {used} files ({others} skipped), and wrote {}",
            detector.method(),
            self.output.display()
        ));
        report_thresholds(&detector, console);
        Ok(())
    }

    /// Without --listen, standard input is read to its end.
    fn run_live(&self, console: &Console) -> Result<()> {
        if self.inputs.len() > 1 {
            bail!("live sound comes from one source: `-`, a file, or with no input the microphone");
        }
        prepare_file(&self.output, self.inputs.iter().chain(&self.options.denoiser).map(PathBuf::as_path))?;
        let (builder, folder) = (self.builder(console)?, tempfile::tempdir()?);
        let source = self.source.open(
            self.inputs.first().map(PathBuf::as_path),
            self.options.channel.channel,
            self.options.sample_rate.unwrap_or(0),
        )?;
        let recording = folder.path().join("recording.wav");
        record(source, self.listen.map_or(f64::INFINITY, f64::from), &recording, console)?;

        let clip = self.annotations.section.iter().fold(Clip::file(recording), Clip::with_section);
        let detector = builder.channel(Channel::default()).fit([clip])?.with_channel(self.options.channel.channel);
        self.save(&detector)?;
        console.note(format_args!("Fitted {}, and wrote {}", detector.method(), self.output.display()));
        report_thresholds(&detector, console);
        Ok(())
    }

    fn save(&self, detector: &Detector) -> Result<()> {
        detector.save(&self.output)?;
        Ok(remove_checkpoint(checkpoint_of(&self.output))?)
    }

    fn builder(&self, console: &Console) -> Result<DetectorBuilder> {
        let builder = self.options.builder(console)?.seed(self.seed).per_section(self.per_section);
        Ok(self
            .method
            .clone()
            .into_iter()
            .fold(builder, DetectorBuilder::method)
            .checkpoint(checkpoint_of(&self.output)))
    }
}

pub(super) fn report_thresholds(detector: &Detector, console: &Console) {
    for (scope, calibration) in detector.calibrations() {
        let mut of = scope.section.as_ref().map(|section| format!(" of {section}")).unwrap_or_default();
        of += if scope.running_only { " for scoring with --activity" } else { "" };
        let (asked, clips) = (calibration.false_alarm_rate, calibration.calibrated_on);
        let percent = |rate: f64| format!("{}%", (rate * 1e5).round() / 1e3);
        console.note(format_args!(
            "The threshold{of} is {:.3}, set on {clips} clips for a false-alarm rate of {}",
            calibration.threshold,
            percent(asked)
        ));
        if let Some(promised) = calibration.promised_rate.filter(|&promised| promised > asked * (1.0 + 1e-9)) {
            console.note(format_args!(
                "note: {clips} held-out clips can promise only {:.1}%, so that threshold is a cautious estimate, which lets slight faults pass; a promise of {} takes {}",
                100.0 * promised,
                percent(asked),
                (1.0 / asked).ceil() - 1.0
            ));
        }
    }
}
