//! The detector, through its public interface, on simulated machines.
#![cfg(test)]

mod bad_input;
mod bench;
mod custom_method;
mod model_file;
mod monitor;
#[cfg(feature = "networks")]
mod networks;
mod profile;
mod recordings;
#[cfg(feature = "networks")]
mod resume;
#[cfg(feature = "networks")]
mod stored_models;

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use stethos::{Activity, Clip, Detector, DetectorBuilder, Event};
use stethos_sim::{Fault, Kind, Machine, Recording};

const RATE: u32 = 16_000;
const SECONDS: f64 = 4.0;

fn fan() -> Machine {
    Machine::new(Kind::Steady, 0)
}

fn drive() -> Machine {
    Machine::new(Kind::Intermittent, 0)
}

fn clip(samples: Vec<f32>) -> Clip {
    Clip::from_samples(samples, RATE).unwrap()
}

fn labelled(recording: Recording) -> Clip {
    clip(recording.samples)
        .with_activity(Activity::new(recording.active.into_iter().map(|(start, end)| start..end)).unwrap())
}

fn sound(machine: &Machine, seconds: f64, seed: u64) -> Vec<f32> {
    machine.record_in_factory(seconds, None, seed).samples
}

fn clips(machine: &Machine, fault: Option<Fault>, seeds: Range<u64>) -> Vec<Clip> {
    seeds.map(|seed| clip(machine.record_in_factory(SECONDS, fault, seed).samples)).collect()
}

fn labelled_clips(machine: &Machine, seeds: Range<u64>) -> Vec<Clip> {
    seeds.map(|seed| labelled(machine.record_in_factory(SECONDS, None, seed))).collect()
}

fn flagged(detector: &Detector, clips: &[Clip]) -> usize {
    detector.score_all(clips).into_iter().filter(|verdict| verdict.as_ref().unwrap().anomalous).count()
}

/// The model file's bytes.
fn saved(detector: &Detector) -> Vec<u8> {
    detector.to_bytes().unwrap()
}

fn loaded(bytes: &[u8]) -> stethos::Result<Detector> {
    Detector::from_bytes(bytes)
}

/// Fits, and gives the notices and the reasons for skipping clips.
fn fit_listening(builder: DetectorBuilder, clips: &[Clip]) -> (Detector, Vec<String>) {
    let messages = Arc::new(Mutex::new(Vec::new()));
    let heard = messages.clone();
    let builder = builder.on_event(move |event| {
        match event {
            Event::Notice(notice) => heard.lock().unwrap().push(notice.to_owned()),
            Event::Unusable(error) => heard.lock().unwrap().push(error.to_string()),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    (builder.fit(clips).unwrap(), messages.lock().unwrap().clone())
}
