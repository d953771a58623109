//! Small simulated data sets, laid out like the papers' own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use stethos::audio::write_wav;
use stethos::{Activity, ActivityLog};
use stethos_sim::{DEFAULT_SAMPLE_RATE, Factory, Fault, Kind, Machine, Recording, factory_noise};

const SECONDS: f64 = 5.0;

fn write(path: &Path, samples: &[f32]) -> Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    Ok(write_wav(path, samples, DEFAULT_SAMPLE_RATE)?)
}

/// The clips of one section and domain, with DCASE 2021's names. Test clips are half faulty.
fn section(
    folder: &Path,
    (section, domain): (u32, &str),
    counts: (u64, u64),
    record: impl Fn(Option<Fault>, u64) -> Recording,
) -> Result<Vec<(PathBuf, Recording)>> {
    let groups = [("train", "normal", counts.0), ("test", "normal", counts.1), ("test", "anomaly", counts.1)];
    let clips = groups.into_iter().flat_map(|(split, label, count)| (0..count).map(move |index| (split, label, index)));
    let clip = |((split, label, index), seed): ((&str, &str, u64), u64)| {
        let subfolder = if split == "train" { split.to_owned() } else { format!("{domain}_test") };
        let path = folder.join(subfolder).join(format!("section_{section:02}_{domain}_{split}_{label}_{index:04}.wav"));
        let recording = record((label == "anomaly").then(|| Fault::ALL[index as usize % Fault::ALL.len()]), seed);
        write(&path, &recording.samples)?;
        Ok((path, recording))
    };
    clips.zip(1000 * u64::from(2 * section + u32::from(domain == "target"))..).map(clip).collect()
}

fn noise(folder: &Path) -> Result<PathBuf> {
    let folder = folder.join("factory-A");
    (0..8).try_for_each(|seed| write(&folder.join(format!("{seed}.wav")), &factory_noise(Factory::A, 30.0, !seed)))?;
    Ok(folder)
}

/// Two units of a machine that starts and stops. Gives their folder, its log and a folder of noise.
pub fn activity_data(folder: &Path) -> Result<(PathBuf, PathBuf, PathBuf)> {
    let (data, log_path, mut log) = (folder.join("machine"), folder.join("activity.csv"), ActivityLog::new());
    for unit in 0..2 {
        let machine = Machine::new(Kind::Intermittent, unit).with_severity(2.0);
        for (path, recording) in
            section(&data, (unit, "source"), (16, 18), |fault, seed| machine.record(SECONDS, fault, seed))?
        {
            log.insert(path, Activity::new(recording.active.into_iter().map(|(start, end)| start..end))?);
        }
    }
    log.write(&log_path)?;
    Ok((data, log_path, noise(folder)?))
}

/// Stand-ins for three of DCASE 2021's machine types, whose target domain is another factory.
/// Gives their folder, a folder of clean sound and one of noise.
pub fn dcase_data(folder: &Path) -> Result<(PathBuf, PathBuf, PathBuf)> {
    let (data, clean) = (folder.join("dev_data"), folder.join("clean"));
    for (first_unit, name, kind) in
        [(0, "fan", Kind::Steady), (3, "gearbox", Kind::Intermittent), (6, "ToyTrain", Kind::Intermittent)]
    {
        for number in 0..3 {
            let machine = Machine::new(kind, first_unit + number).with_severity(2.0);
            write(&clean.join(format!("{name}_{number}.wav")), &machine.record(2.0 * SECONDS, None, u64::MAX).samples)?;
            for (domain, factory, training) in [("source", Factory::A, 8), ("target", Factory::B, 1)] {
                let machine = machine.clone().with_factory(factory, 6.0);
                section(&data.join(name), (number, domain), (training, 9), |fault, seed| {
                    machine.record_in_factory(SECONDS, fault, seed)
                })?;
            }
        }
    }
    Ok((data, clean, noise(folder)?))
}
