//! One module for each command.

mod activity;
mod bench;
mod demo;
mod denoise;
mod eval;
mod features;
mod fit;
mod inspect;
mod mix;
mod monitor;
mod report;
mod score;
mod update;

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

use crate::console::Console;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Format {
    Table,
    Json,
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Simulate a machine, learn it, and judge healthy and faulty recordings of it
    Demo(demo::Demo),
    /// Learn a machine from recordings of it in good health
    Fit(Box<fit::Fit>),
    /// Judge recordings against a model
    Score(score::Score),
    /// Listen to a machine as it runs, and raise alarms
    Monitor(monitor::Monitor),
    /// List the microphones
    Microphones,
    /// Write one HTML page that shows which recordings are anomalous, and what changed
    Report(report::Report),
    /// Teach a model a new healthy condition, without the old recordings
    Update(update::Update),
    /// Print when the machine ran, as a log that --activity reads
    Activity(activity::Activity),
    /// Measure scores against their labels: AUC, pAUC and the official DCASE score
    Eval(eval::Eval),
    /// Fit and score every machine of a DCASE or MIMII data set, and compare methods
    Bench(Box<bench::Bench>),
    /// Write the log-mel spectrogram of a recording
    Features(features::Features),
    /// Add noise to recordings at a signal-to-noise ratio
    Mix(mix::Mix),
    /// Train a denoiser, or run one
    #[command(subcommand)]
    Denoise(denoise::Denoise),
    /// Show what a model file holds
    Inspect(inspect::Inspect),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  stethos completions bash > ~/.local/share/bash-completion/completions/stethos")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Fit(command) => command.run(console),
            Self::Score(command) => command.run(console),
            Self::Monitor(command) => command.run(console),
            Self::Microphones => {
                Ok(crate::table::write_table(&mut std::io::stdout(), &crate::live::microphone::list()?)?)
            }
            Self::Report(command) => command.run(console),
            Self::Update(command) => command.run(console),
            Self::Activity(command) => command.run(console),
            Self::Eval(command) => command.run(),
            Self::Bench(command) => command.run(console),
            Self::Features(command) => command.run(console),
            Self::Mix(command) => command.run(console),
            Self::Denoise(command) => command.run(console),
            Self::Inspect(command) => command.run(),
            Self::Completions { shell } => {
                // The generator panics if its writer fails, so it gets one that cannot.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Arguments::command(), "stethos", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}
