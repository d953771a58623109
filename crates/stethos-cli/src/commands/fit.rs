use std::path::PathBuf;

use anyhow::{Result, bail};
use stethos::outliers::FalseAlarmRate;
use stethos::{AnyMethod, Channel, Clip, Detector, DetectorBuilder, Labels, Registry, ThresholdRule, methods};

use crate::console::Console;
use crate::inputs::{Annotations, ChannelChoice, GainChoice, count, find_healthy, positive};
use crate::live::listening::record;
use crate::live::source::SourceOptions;
use crate::outputs::prepare_file;

const METHODS: &str = "\
Methods:
  profile               Pooled views of the spectrum: quick, and says why (--activity is optional)
  autoencoder           The DCASE baseline
  autoencoder-active    The same, on the time when the machine runs (--activity to fit and score)
  activity              How badly a network tells when the machine runs (--activity to fit and score)
  activity-gmm          A Gaussian mixture on that network's embeddings (--activity to fit)
  activity-autoencoder  An autoencoder on those embeddings (--activity to fit)
  mobilenet-baseline    A classifier of sections: several units of one machine
  mobilenet             The same, with mixed sections as extra classes
  mobilenet-embedding   Distance in that classifier's embedding
  A+B                   The sum of any methods' standardised scores";

#[derive(Debug, Default, clap::Args)]
#[command(after_help = METHODS, mut_arg("gain", |gain| gain.requires("denoiser")))]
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
    /// The share of healthy clips that may be flagged [default: 0.01, or 0.1 with gamma]
    #[arg(long, value_name = "P", value_parser = parse_rate)]
    false_alarm_rate: Option<f64>,
    /// How the threshold is set
    #[arg(long, value_name = "RULE", default_value = "calibrated")]
    threshold: Rule,
    #[command(flatten)]
    annotations: Annotations,
    /// Fit a model and a threshold for each section
    #[arg(long)]
    per_section: bool,
    /// The same clips and seed give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Passes over the clips [default: the method's own]
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Networks")]
    epochs: Option<usize>,
    /// Adam's step size [default: the method's own]
    #[arg(long, value_name = "R", value_parser = positive, help_heading = "Networks")]
    learning_rate: Option<f32>,
    /// Added to the variance of `activity` in an ensemble [default: 0.01; its paper has 1000]
    #[arg(long, value_name = "E", help_heading = "Networks")]
    epsilon: Option<f64>,
    /// The rate to listen at [default: 16000, or that of the clips if it is lower]
    #[arg(long, value_name = "HZ")]
    sample_rate: Option<u32>,
    /// Mel bands [default: 128]
    #[arg(long, value_name = "N", value_parser = count)]
    bands: Option<usize>,
    #[command(flatten)]
    channel: ChannelChoice,
    /// Denoise all sound first, and keep the denoiser in the model
    #[arg(long, value_name = "FILE|classical")]
    denoiser: Option<PathBuf>,
    #[command(flatten)]
    gain: GainChoice,
    /// Learn from this many seconds of live sound; 1000 can promise the default false-alarm rate
    #[arg(long, value_name = "SECONDS", value_parser = positive, conflicts_with = "activity", help_heading = "Live sound")]
    listen: Option<f32>,
    #[command(flatten)]
    source: SourceOptions,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Rule {
    /// From healthy clips that the model has not seen
    #[default]
    Calibrated,
    /// The papers' rule, from the training clips; it flags more healthy sound than it says
    Gamma,
}

fn parse_method(name: &str) -> stethos::Result<AnyMethod> {
    Registry::default().method(name)
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().and_then(|rate| FalseAlarmRate::new(rate).ok());
    rate.map(FalseAlarmRate::get).ok_or("expected a fraction between 0 and 1, such as 0.01")
}

/// Applies a setting if it was given.
fn set<T>(
    builder: DetectorBuilder,
    value: Option<T>,
    setter: fn(DetectorBuilder, T) -> DetectorBuilder,
) -> DetectorBuilder {
    value.into_iter().fold(builder, setter)
}

impl Fit {
    pub(super) fn run(mut self, console: &Console) -> Result<()> {
        if self.listen.is_some() || self.inputs.iter().any(|input| input == "-") {
            return self.run_live(console);
        }
        let files = find_healthy(&self.inputs, console)?;
        prepare_file(
            &self.output,
            files.paths().chain(self.annotations.activity.as_deref()).chain(self.denoiser.as_deref()),
        )?;
        if let Some(method) = self.method.as_ref().filter(|method| method.needs().activity == Labels::Unused)
            && self.annotations.activity.take().is_some()
        {
            console.note(format_args!("note: the method {} does not use --activity", method.name()));
        }
        let failures = console.failures();
        let detector = self.builder(console)?.fit(self.annotations.clips(&files, console)?)?;
        detector.save(&self.output)?;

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
        prepare_file(&self.output, self.inputs.iter().chain(&self.denoiser).map(PathBuf::as_path))?;
        let (builder, folder) = (self.builder(console)?, tempfile::tempdir()?);
        let source = self.source.open(
            self.inputs.first().map(PathBuf::as_path),
            self.channel.channel,
            self.sample_rate.unwrap_or(0),
        )?;
        let recording = folder.path().join("recording.wav");
        record(source, self.listen.map_or(f64::INFINITY, f64::from), &recording, console)?;

        let clip = self.annotations.section.iter().fold(Clip::file(recording), Clip::with_section);
        let detector = builder.channel(Channel::default()).fit([clip])?.with_channel(self.channel.channel);
        detector.save(&self.output)?;
        console.note(format_args!("Fitted {}, and wrote {}", detector.method(), self.output.display()));
        report_thresholds(&detector, console);
        Ok(())
    }

    fn builder(&self, console: &Console) -> Result<DetectorBuilder> {
        let rule = match self.threshold {
            Rule::Calibrated => ThresholdRule::Calibrated,
            Rule::Gamma => ThresholdRule::Gamma,
        };
        let mut builder = Detector::builder()
            .seed(self.seed)
            .threshold(rule)
            .channel(self.channel.channel)
            .per_section(self.per_section);
        builder = set(builder, self.method.clone(), DetectorBuilder::method);
        builder = set(builder, self.false_alarm_rate, DetectorBuilder::false_alarm_rate);
        builder = set(builder, self.epochs, DetectorBuilder::epochs);
        builder = set(builder, self.learning_rate, DetectorBuilder::learning_rate);
        builder = set(builder, self.epsilon, DetectorBuilder::epsilon);
        builder = set(builder, self.sample_rate, DetectorBuilder::sample_rate);
        builder = set(builder, self.bands, DetectorBuilder::bands);
        let denoiser = self.denoiser.as_deref().map(|name| self.gain.denoiser(name)).transpose()?;
        Ok(set(builder, denoiser, DetectorBuilder::denoiser).skip_unusable(true).on_event(console.listener()))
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
