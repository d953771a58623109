//! Accuracy, false alarms and updates on simulated machines, over many seeds.

use anyhow::{Context, Result};
use rayon::prelude::*;
use stethos::eval::auc;
use stethos::{Clip, Detector, Heard, Monitor, Verdict};
use stethos_sim::{Factory, Fault, Kind, Machine};

const KINDS: [Kind; 2] = [Kind::Steady, Kind::Intermittent];
const UNITS: u32 = 10;
const TEST_SEEDS: u64 = 10_000;

fn record(machine: &Machine, fault: Option<Fault>, first_seed: u64, count: u64) -> Result<Vec<Clip>> {
    let clip = |seed| Clip::from_samples(machine.record_in_factory(10.0, fault, seed).samples, machine.sample_rate());
    Ok((first_seed..first_seed + count).into_par_iter().map(clip).collect::<Result<_, _>>()?)
}

fn judge(detector: &Detector, clips: &[Clip]) -> Result<Vec<Verdict>> {
    Ok(detector.score_all(clips).into_iter().collect::<Result<_, _>>()?)
}

fn flagged(verdicts: &[Verdict]) -> f64 {
    100.0 * verdicts.iter().filter(|verdict| verdict.anomalous).count() as f64 / verdicts.len() as f64
}

/// The false alarms, then each fault's AUC and share found.
fn figures(detector: &Detector, healthy: &[Clip], faulty: &[Vec<Clip>]) -> Result<Vec<f64>> {
    let healthy = judge(detector, healthy)?;
    let mut figures = vec![flagged(&healthy)];
    for clips in faulty {
        let faulty = judge(detector, clips)?;
        let scores = healthy
            .iter()
            .map(|verdict| (verdict.score, false))
            .chain(faulty.iter().map(|verdict| (verdict.score, true)));
        figures.extend([100.0 * auc(&scores.collect::<Vec<_>>())?.context("no AUC")?, flagged(&faulty)]);
    }
    Ok(figures)
}

fn trials(machine: &Machine) -> Result<Vec<(&'static str, Vec<f64>)>> {
    let test = |machine: &Machine| -> Result<_> {
        let faulty = Fault::ALL.into_iter().map(|fault| record(machine, Some(fault), 2 * TEST_SEEDS, 20));
        Ok((record(machine, None, TEST_SEEDS, 200)?, faulty.collect::<Result<Vec<_>>>()?))
    };
    let (train, (healthy, faulty)) = (record(machine, None, 0, 150)?, test(machine)?);
    let long = Clip::from_samples(machine.record_in_factory(600.0, None, 0).samples, machine.sample_rate())?;
    let mut detector = Detector::builder().fit(&train)?;
    let mut rows = Vec::new();
    for (name, detector) in [
        ("profile, 10 clips", &Detector::builder().fit(&train[..10])?),
        ("profile, 30 clips", &Detector::builder().fit(&train[..30])?),
        ("profile, 150 clips", &detector),
        ("profile, one recording of 10 minutes", &Detector::builder().fit([long])?),
        ("autoencoder, 150 clips, 10 epochs", &Detector::builder().method("autoencoder").epochs(10).fit(&train)?),
    ] {
        rows.push((name, figures(detector, &healthy, &faulty)?));
    }
    let moved = machine.clone().with_factory(Factory::B, 6.0);
    let (healthy, faulty) = test(&moved)?;
    rows.push(("profile, moved to another factory", figures(&detector, &healthy, &faulty)?));
    detector.update(record(&moved, None, 1000, 5)?)?;
    rows.push(("the same, updated with 5 clips", figures(&detector, &healthy, &faulty)?));
    Ok(rows)
}

/// The times of the alarms in a stream of ten-second clips, each with its own speed, load and noise.
fn alarms(detector: &Detector, machine: &Machine, faults: &[Option<Fault>]) -> Result<Vec<f64>> {
    let (mut monitor, mut times) = (Monitor::new(detector, machine.sample_rate(), None)?, Vec::new());
    for (faults, first_seed) in faults.chunks(64).zip((TEST_SEEDS..).step_by(64)) {
        let record = |(index, &fault)| machine.record_in_factory(10.0, fault, first_seed + index as u64).samples;
        for samples in faults.par_iter().enumerate().map(record).collect::<Vec<_>>() {
            monitor.push(&samples, |heard| {
                times.extend(matches!(heard.event, Heard::Alarm { .. }).then_some(heard.time))
            })?;
        }
    }
    Ok(times)
}

fn monitoring(kind: Kind) -> Result<()> {
    let machine = Machine::new(kind, 100).with_severity(2.0);
    let detector = Detector::builder().fit(record(&machine, None, 0, 150)?)?;
    println!("{kind:?}: {} alarms in 24 healthy hours", alarms(&detector, &machine, &[None; 24 * 360])?.len());
    for fault in Fault::ALL {
        let times = alarms(&detector, &machine, &[[None; 12], [Some(fault); 12]].concat())?;
        println!("{kind:?}: {fault:?} at twice the usual severity, from 120 s on: alarms at {times:.1?} s");
    }
    Ok(())
}

fn main() -> Result<()> {
    println!("Simulated sound; percent; the mean of {UNITS} units; a false-alarm rate of 1% was asked for.\n");
    println!(
        "| Machine | Model | False alarms |{}",
        Fault::ALL.map(|fault| format!(" {fault:?}: AUC | found |")).concat()
    );
    println!("{}|", "|---".repeat(3 + 2 * Fault::ALL.len()));
    for kind in KINDS {
        let units = (0..UNITS).map(|unit| trials(&Machine::new(kind, 100 + unit))).collect::<Result<Vec<_>>>()?;
        for (row, (name, first)) in units[0].iter().enumerate() {
            let mean = |column: usize| units.iter().map(|unit| unit[row].1[column]).sum::<f64>() / f64::from(UNITS);
            println!(
                "| {kind:?} | {name} |{}",
                (0..first.len()).map(|column| format!(" {:.1} |", mean(column))).collect::<String>()
            );
        }
    }
    println!();
    KINDS.into_iter().try_for_each(monitoring)
}
