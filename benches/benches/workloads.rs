//! Every workload under criterion: `cargo bench -p stethos-benches [-- NAME]`.

use anyhow::Result;
use criterion::Criterion;
use stethos_benches::{WORKLOADS, simulate};

const CLIPS: u32 = 200;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    simulate(folder.path(), CLIPS)?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (name, setup) in WORKLOADS {
        let mut work = setup(folder.path())?;
        work()?;
        criterion.bench_function(name, |bencher| bencher.iter(&mut work));
    }
    criterion.final_summary();
    Ok(())
}
