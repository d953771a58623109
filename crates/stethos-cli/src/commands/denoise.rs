use std::path::PathBuf;

use anyhow::Result;
use stethos::denoise::deep_xi::{Size, Training};
use stethos::{Clip, Denoiser, DenoiserBuilder, remove_checkpoint};

use crate::console::Console;
use crate::device::DeviceChoice;
use crate::inputs::{Annotations, ChannelChoice, GainChoice, LogClock, count, find, find_healthy, positive};
use crate::outputs::{checkpoint_of, prepare, prepare_file, wav_targets};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Denoise {
    /// Train a Deep Xi network to tell a machine from the noise around it
    Fit(Fit),
    /// Denoise recordings
    Apply(Apply),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Fit {
    /// Clean recordings of the machine, or folders of them. With --activity they may be noisy
    #[arg(required = true, value_name = "CLEAN")]
    inputs: Vec<PathBuf>,
    /// Recordings of the noise alone, or folders of them
    #[arg(long, num_args = 1.., required_unless_present = "activity", conflicts_with = "activity")]
    noise: Vec<PathBuf>,
    /// In place of --noise: an on/off log. Runs are taken as the signal, and pauses as the noise
    #[arg(long, value_name = "LOG")]
    activity: Option<PathBuf>,
    #[command(flatten)]
    clock: LogClock,
    /// The denoiser file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Passes over the recordings, each with new noise
    #[arg(long, value_name = "N", value_parser = count, default_value_t = Training::default().epochs)]
    epochs: usize,
    /// Adam's step size
    #[arg(long, value_name = "R", value_parser = positive, default_value_t = Training::default().learning_rate)]
    learning_rate: f32,
    /// Residual blocks; fewer are quicker
    #[arg(long, value_name = "N", default_value_t = Size::default().blocks)]
    blocks: usize,
    /// The network's width, a multiple of 64
    #[arg(long, value_name = "N", default_value_t = Size::default().channels)]
    width: usize,
    /// Let the network hear the future too, which delays live use by 4 s
    #[arg(long)]
    non_causal: bool,
    /// The same recordings and seed give the same denoiser
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The rate to work at [default: 16000, or that of the recordings if it is lower]
    #[arg(long, value_name = "HZ")]
    sample_rate: Option<u32>,
    #[command(flatten)]
    channel: ChannelChoice,
    #[command(flatten)]
    device: DeviceChoice,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Apply {
    /// A file written by `denoise fit`, or `classical`, which also removes a steady machine
    #[arg(value_name = "FILE|classical")]
    denoiser: PathBuf,
    /// Audio files, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder for the results: 32-bit float WAV files of the inputs' rate and length
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    gain: GainChoice,
    #[command(flatten)]
    channel: ChannelChoice,
    #[command(flatten)]
    device: DeviceChoice,
}

impl Denoise {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Fit(command) => command.run(console),
            Self::Apply(command) => command.run(console),
        }
    }
}

impl Fit {
    fn run(self, console: &Console) -> Result<()> {
        let files = find_healthy(&self.inputs, console)?;
        let noise: Vec<Clip> = find(&self.noise, console)?.paths().map(Clip::file).collect();
        prepare_file(
            &self.output,
            files.paths().chain(noise.iter().filter_map(Clip::path)).chain(self.activity.as_deref()),
        )?;
        let clips = Annotations::new(self.activity, None, self.clock).clips(&files, console)?;

        let size = Size { blocks: self.blocks, channels: self.width, causal: !self.non_causal };
        let training = Training { size, epochs: self.epochs, learning_rate: self.learning_rate, seed: self.seed };
        let builder = Denoiser::builder().training(training).channel(self.channel.channel).skip_unusable(true);
        let builder = builder.device(self.device.device).checkpoint(checkpoint_of(&self.output));
        let builder =
            self.sample_rate.into_iter().fold(builder.on_event(console.listener()), DenoiserBuilder::sample_rate);
        let denoiser = if noise.is_empty() { builder.fit_by_activity(&clips) } else { builder.fit(&clips, &noise) }?;
        denoiser.save(&self.output)?;
        remove_checkpoint(checkpoint_of(&self.output))?;
        console.note(format_args!("Wrote {} ({denoiser})", self.output.display()));
        Ok(())
    }
}

impl Apply {
    fn run(self, console: &Console) -> Result<()> {
        let denoiser = self.gain.denoiser(&self.denoiser)?.on(self.device.device)?;
        let files = find(&self.inputs, console)?;
        let targets = wav_targets(&files, &self.output)?;
        prepare(targets.iter().map(|(_, target)| target.as_path()), files.paths().chain([self.denoiser.as_path()]))?;
        let written = console
            .each("denoising", &targets, |(input, target)| denoiser.apply_file(input, target, self.channel.channel));
        for ((input, _), (rate, warnings)) in &written {
            console.warn(Some(input), warnings);
            if let Some(trained) = denoiser.sample_rate().filter(|trained| trained < rate) {
                console.note(format_args!(
                    "note: {}: the denoiser works at {trained} Hz, so nothing above {} Hz is left; to keep it, train with --sample-rate {rate}",
                    input.display(),
                    trained / 2
                ));
            }
        }
        console.note(format_args!("Wrote {} files to {}", written.len(), self.output.display()));
        Ok(())
    }
}
