use stethos::audio::Audio;
use stethos::{Channel, Denoiser, Heard, Monitor, Observation};

use super::*;

fn detector() -> Detector {
    Detector::builder().fit([clip(sound(&fan(), 400.0, 0))]).unwrap()
}

fn listen(detector: &Detector, samples: &[f32], rate: u32, piece: usize) -> Vec<Observation> {
    let (mut monitor, mut heard) = (Monitor::new(detector, rate, None).unwrap(), Vec::new());
    samples.chunks(piece).for_each(|piece| monitor.push(piece, |observation| heard.push(observation)).unwrap());
    monitor.finish(|observation| heard.push(observation)).unwrap();
    heard
}

/// The events other than windows, by name.
fn story(heard: &[Observation]) -> Vec<(String, f64)> {
    let name = |observation: &Observation| serde_json::json!(observation)["event"].as_str().unwrap().to_owned();
    heard.iter().map(|observation| (name(observation), observation.time)).filter(|(name, _)| name != "window").collect()
}

fn seconds(range: Range<usize>) -> Range<usize> {
    range.start * RATE as usize..range.end * RATE as usize
}

#[test]
fn windows_are_those_of_scoring_however_the_stream_is_cut() {
    let audio = Audio::mono(sound(&fan(), 40.0, 0), RATE).unwrap();
    let samples = audio.to_mono(Channel::default(), 44_100).unwrap();
    for detector in
        [detector(), Detector::builder().denoiser(Denoiser::classical()).fit(clips(&fan(), None, 0..5)).unwrap()]
    {
        let heard = listen(&detector, &samples, 44_100, samples.len());
        assert_eq!(heard, listen(&detector, &samples, 44_100, 37));
        let windows = detector.score(&Clip::from_samples(&*samples, 44_100).unwrap()).unwrap().windows;
        // Scoring adds a last window that ends with the clip.
        assert_eq!(heard.len() + 1, windows.len());
        for (observation, window) in heard.iter().zip(windows) {
            assert!(
                matches!(observation.event, Heard::Window { score, .. } if score == window.score.value)
                    && observation.time == window.end
            );
        }
    }
}

#[test]
fn a_lasting_fault_raises_one_alarm_and_a_passing_one_none() {
    let (mut samples, faulty) =
        (sound(&fan(), 200.0, 0), fan().with_severity(3.0).record_in_factory(200.0, Some(Fault::Bearing), 0).samples);
    for fault in [seconds(20..25), seconds(80..140)] {
        samples[fault.clone()].copy_from_slice(&faulty[fault]);
    }
    let story = story(&listen(&detector(), &samples, RATE, 4096));
    assert!(
        matches!(&story[..], [(alarm, 95.0..110.0), (clear, 140.0..170.0)] if alarm == "alarm" && clear == "clear"),
        "{story:?}"
    );
}

#[test]
fn a_deaf_monitor_says_so_and_judges_nothing() {
    let detector = detector();
    for (name, spoil) in [
        ("no_signal", (|_| 0.0) as fn(f32) -> f32),
        ("no_signal", |_| 0.25),
        ("clipping", |x| (200.0 * x).clamp(-1.0, 1.0)),
    ] {
        let mut samples = sound(&fan(), 100.0, 0);
        samples[seconds(30..70)].iter_mut().for_each(|sample| *sample = spoil(*sample));
        let heard = listen(&detector, &samples, RATE, 4096);
        assert!(matches!(&story(&heard)[..], [(state, 30.0..33.2)] if state == name), "{:?}", story(&heard));
        assert!(
            heard.iter().all(|observation| !(33.2..80.0).contains(&observation.time))
                && heard.last().unwrap().time > 95.0
        );
    }
}

#[test]
fn no_window_spans_a_gap() {
    let (detector, samples, mut heard) = (detector(), sound(&fan(), 12.0, 0), Vec::new());
    let mut monitor = Monitor::new(&detector, RATE, None).unwrap();
    for _ in 0..2 {
        monitor.push(&samples, |observation| heard.push(observation)).unwrap();
        (0..2).for_each(|_| monitor.gap(|observation| heard.push(observation)).unwrap());
    }
    assert_eq!(
        heard.iter().map(|observation| (observation.time * 1e3).round()).collect::<Vec<_>>(),
        [9984.0, 12_000.0, 21_984.0, 24_000.0]
    );
    assert!(monitor.push(&[f32::NAN], |_| ()).is_err() && Monitor::new(&detector, 8000, None).is_err());
}

#[cfg(feature = "networks")]
#[test]
fn a_model_that_detects_activity_knows_when_the_machine_is_off() {
    let fit =
        |method| Detector::builder().method(method).bands(32).epochs(3).fit(labelled_clips(&drive(), 0..20)).unwrap();
    assert!(
        Monitor::new(&fit("autoencoder-active"), RATE, None).unwrap_err().to_string().contains("autoencoder-active")
    );
    let recording = drive().record_in_factory(20.0, None, 99);
    let noise =
        recording.samples.iter().zip(drive().record(20.0, None, 99).samples).map(|(all, machine)| all - machine);
    let samples: Vec<f32> = recording.samples.iter().copied().chain(noise).collect();
    let story = story(&listen(&fit("activity-gmm"), &samples, RATE, 4096));
    assert!(!story.is_empty() && story.iter().all(|(name, time)| name == "machine_off" && *time > 20.0), "{story:?}");
}

#[test]
fn the_default_method_allocates_nothing_once_it_runs() {
    let (detector, samples) = (detector(), fan().with_sample_rate(44_100).record_in_factory(60.0, None, 0).samples);
    let (mut monitor, mut windows) = (Monitor::new(&detector, 44_100, None).unwrap(), 0);
    let (warm_up, rest) = samples.split_at(samples.len() / 2);
    monitor.push(warm_up, |_| ()).unwrap();
    let allocations = allocation_counter::measure(|| {
        rest.chunks(999).for_each(|piece| monitor.push(piece, |_| windows += 1).unwrap())
    });
    assert!(windows >= 11);
    assert_eq!(allocations.count_total, 0);
}
