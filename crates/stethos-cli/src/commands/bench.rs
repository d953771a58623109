use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use stethos::AnyMethod;
use stethos::bench::{self, Benchmark};

use crate::console::Console;
use crate::fitting::{FitOptions, METHODS, parse_method};
use crate::inputs::LogClock;

#[derive(Debug, clap::Args)]
#[command(
    after_help = METHODS,
    mut_arg("threshold", |rule| rule.help("How the threshold is set [default: gamma for networks, else calibrated]"))
)]
pub(crate) struct Bench {
    /// A DCASE 2020-2025 or MIMII data set as downloaded, or one machine's folder of it
    dataset: PathBuf,
    /// The folder for the submissions and tables. A run goes on from what an interrupted one left there
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A method to run; give it again for more. Each is compared with the first [default: profile]
    #[arg(long, value_name = "M", value_delimiter = ',', value_parser = parse_method)]
    method: Vec<AnyMethod>,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many seeds to run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    seeds: u16,
    /// The folder that holds ground_truth_data/, to score an evaluation set
    #[arg(long, value_name = "DIR")]
    truth: Option<PathBuf>,
    /// When the machines ran, for the methods that use it
    #[arg(long, value_name = "LOG")]
    activity: Option<PathBuf>,
    #[command(flatten)]
    clock: LogClock,
    /// Fit a model for each section [default: for methods without a network, and on MIMII]
    #[arg(long)]
    per_section: bool,
    /// Fit one model for all sections of a machine type
    #[arg(long, conflicts_with = "per_section")]
    pooled: bool,
    /// What to print. All four are written to DIR
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    options: FitOptions,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Table,
    Csv,
    Json,
    #[value(alias = "md")]
    Markdown,
}

impl Bench {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let mut settings = self.options.builder(console)?;
        if self.per_section || self.pooled {
            settings = settings.per_section(self.per_section);
        }
        let seeds = (0..self.seeds).map(|run| self.seed.wrapping_add(run.into()));
        let mut benchmark = Benchmark::new(&self.dataset, &self.output)?.settings(settings).seeds(seeds);
        benchmark = self.method.iter().try_fold(benchmark, |benchmark, method| benchmark.method(&method.name()))?;
        benchmark = self.truth.iter().fold(benchmark, Benchmark::truth);
        benchmark =
            self.activity.iter().try_fold(benchmark, |benchmark, log| benchmark.activity(log, self.clock.options()))?;

        let dataset = benchmark.dataset();
        let names: Vec<&str> = dataset.machines.iter().map(|machine| machine.folder.as_str()).collect();
        console.note(format_args!("The layout is that of {}, with the machines {}", dataset.layout, names.join(", ")));
        let results = benchmark.run()?;
        results.failures.iter().for_each(|failure| console.fail(failure));
        if matches!(self.format, Format::Csv) {
            results.caveats.iter().for_each(|caveat| console.note(format_args!("note: {caveat}")));
        }
        console.note(format_args!("The results are in {}", self.output.display()));
        let format = match self.format {
            Format::Table => bench::Format::Text,
            Format::Csv => bench::Format::Csv,
            Format::Json => bench::Format::Json,
            Format::Markdown => bench::Format::Markdown,
        };
        Ok(io::stdout().write_all(results.table(format).as_bytes())?)
    }
}
