use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use stethos::audio::write_wav_16;
use stethos::{Activity, ActivityLog};
use stethos_sim::{Kind, Machine};

/// Writes `count` ten-second clips of three simulated units in factory noise, and their `activity.csv`.
pub fn simulate(folder: &Path, count: u32) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let write = |index: u32| {
        let (machine, path) =
            (Machine::new(Kind::Intermittent, index % 3), folder.join(format!("id_0{}_{index:05}.wav", index % 3)));
        let recording = machine.record_in_factory(10.0, None, index.into());
        write_wav_16(&path, &recording.samples, machine.sample_rate())?;
        Ok((path, Activity::new(recording.active.into_iter().map(|(start, end)| start..end))?))
    };
    let mut log = ActivityLog::new();
    for (path, activity) in (0..count).into_par_iter().map(write).collect::<Result<Vec<_>>>()? {
        log.insert(path, activity);
    }
    Ok(log.write(folder.join("activity.csv"))?)
}
