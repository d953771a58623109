//! Our side of the comparison with Python, which drives it.
//!
//! `stethos-timer simulate FOLDER COUNT` writes recordings. `stethos-timer WORKLOAD FOLDER` and
//! `stethos-timer job WORD...` set up some work; for each line of input, they repeat it for that many
//! seconds and print the median in ms.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use stethos_benches::{WORKLOADS, Work, job, simulate};

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let mut work = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["simulate", folder, count] => return simulate(Path::new(folder), count.parse()?),
        ["job", ref words @ ..] => job(words)?,
        [name, folder] => {
            WORKLOADS.iter().find(|(known, _)| *known == name).context("no such workload")?.1(Path::new(folder))?
        }
        _ => bail!("usage: stethos-timer simulate FOLDER COUNT | WORKLOAD FOLDER | job WORD..."),
    };
    for line in std::io::stdin().lines() {
        let seconds = line?.parse()?;
        // The command line runs inside its pool too.
        println!("{}", rayon::scope(|_| median_milliseconds(&mut work, seconds))?);
    }
    Ok(())
}

fn median_milliseconds(work: &mut Work, seconds: f64) -> Result<f64> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || start.elapsed().as_secs_f64() < seconds {
        let began = Instant::now();
        work()?;
        times.push(began.elapsed());
    }
    times.sort_unstable();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}
