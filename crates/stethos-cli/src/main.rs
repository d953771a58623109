//! The `stethos` command. It parses, calls the library and prints; it detects nothing itself.
#![forbid(unsafe_code)]

mod commands;
mod console;
mod device;
mod fitting;
mod hints;
mod inputs;
mod live;
mod outputs;
mod table;
mod verdicts;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::commands::Command;
use crate::console::Console;

/// Learn how a healthy machine sounds, and hear when it goes wrong.
#[derive(Debug, Parser)]
#[command(name = "stethos", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Threads to work on [default: all cores]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), display_order = 900)]
    threads: Option<u16>,
}

const AFTER_HELP: &str = "\
Start with:
  stethos demo
  stethos fit healthy/ -o pump.stethos
  stethos score pump.stethos today/

Exit status: 0 done; 1 an error, or some input could not be used; 2 wrong usage;
3 an anomaly, with --fail-on-anomaly.";

fn main() -> ExitCode {
    let (arguments, console) = (Arguments::parse(), Console::new());
    if let Err(error) = run(arguments, &console) {
        // A reader such as `head` has had all that it wants.
        if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
            console.fail(&*error);
        }
    }
    console.finish()
}

fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build()?;
    pool.install(|| arguments.command.run(console))
}
