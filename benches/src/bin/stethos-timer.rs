//! Our side of the comparison with Python, which drives it.
//!
//! `stethos-timer simulate FOLDER COUNT` writes recordings. `stethos-timer WORKLOAD FOLDER` sets up a
//! workload; for each line of input, it repeats it for that many seconds and prints the median in ms.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use stethos_benches::{WORKLOADS, Work, simulate};

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, folder, count] if command == "simulate" => simulate(Path::new(folder), count.parse()?),
        [name, folder] => {
            let (_, setup) = WORKLOADS.iter().find(|(known, _)| known == name).context("no such workload")?;
            let mut work = setup(Path::new(folder))?;
            for line in std::io::stdin().lines() {
                let seconds = line?.parse()?;
                // The command line runs inside its pool too.
                println!("{}", rayon::scope(|_| median_milliseconds(&mut work, seconds))?);
            }
            Ok(())
        }
        _ => bail!("usage: stethos-timer simulate FOLDER COUNT | stethos-timer WORKLOAD FOLDER"),
    }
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
