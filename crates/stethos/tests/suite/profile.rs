use std::f64::consts::TAU;

use stethos::audio::Audio;
use stethos::{Change, Channel, Error};
use stethos_sim::Factory;

use super::*;

fn add_tone(samples: &mut [f32], hertz: f64, seconds: Range<f64>, amplitude: f32) {
    for (index, sample) in samples.iter_mut().enumerate() {
        let time = index as f64 / f64::from(RATE);
        *sample += if seconds.contains(&time) { amplitude * (TAU * hertz * time).sin() as f32 } else { 0.0 };
    }
}

#[test]
fn finds_each_fault_on_each_machine_and_keeps_its_false_alarm_rate() {
    let mut false_alarms = 0;
    for machine in [fan(), drive()].map(|machine| machine.with_severity(3.0)) {
        let detector = Detector::builder().false_alarm_rate(0.05).fit(clips(&machine, None, 0..80)).unwrap();
        for fault in Fault::ALL {
            assert!(flagged(&detector, &clips(&machine, Some(fault), 500..510)) >= 8, "{fault:?}");
        }
        false_alarms += flagged(&detector, &clips(&machine, None, 100..250));
    }
    // 5% of 300, give or take what two thresholds from 80 clips each can vary by.
    assert!((3..=30).contains(&false_alarms), "{false_alarms}");
}

#[test]
fn says_where_when_and_how_the_sound_changed() {
    for machine in [fan(), drive()] {
        let detector = Detector::builder().fit(clips(&machine, None, 0..40)).unwrap();
        for (hertz, seconds, amplitude, change) in
            [(3000.0, 0.0..4.0, 0.01, Change::Steady), (5000.0, 2.5..2.51, 0.5, Change::Impulsive)]
        {
            let mut samples = sound(&machine, SECONDS, 99);
            add_tone(&mut samples, hertz, seconds.clone(), amplitude);
            let verdict = detector.score(&clip(samples)).unwrap();
            let reason = verdict.reason.unwrap();
            assert!(verdict.anomalous && reason.change == change && reason.decibels > 0.0, "{reason}");
            assert!((reason.low_hz..reason.high_hz).contains(&hertz), "{reason}");
            assert!((seconds.start - 0.1..seconds.end + 0.1).contains(&reason.time), "{reason}");
        }
    }
}

#[test]
fn learns_from_one_long_recording_and_ignores_a_passing_sound() {
    let detector = Detector::builder().fit([clip(sound(&fan(), 300.0, 0))]).unwrap();
    assert_eq!(detector.calibrations().next().unwrap().1.trained_on, 29);
    let with_whistle = |seconds| {
        let mut samples = sound(&fan(), 50.0, 0);
        add_tone(&mut samples, 3000.0, seconds, 0.1);
        detector.score(&clip(samples)).unwrap()
    };
    let passing = with_whistle(20.0..25.0);
    assert!(!passing.anomalous && passing.windows.iter().any(|window| window.anomalous));
    assert!(with_whistle(25.0..50.0).anomalous);
}

#[test]
fn leaves_out_a_few_plain_faults_but_keeps_a_second_mode() {
    let broken = clips(&fan().with_severity(6.0), Some(Fault::Bearing), 100..102);
    let (detector, notices) =
        fit_listening(Detector::builder(), &[clips(&fan(), None, 0..50), broken.clone()].concat());
    assert_eq!(notices.iter().filter(|notice| notice.contains("left out")).count(), 2);
    assert_eq!(flagged(&detector, &broken), 2);

    let other_speed = Machine::new(Kind::Steady, 1);
    let (detector, notices) =
        fit_listening(Detector::builder(), &[clips(&fan(), None, 0..50), clips(&other_speed, None, 50..62)].concat());
    assert!(notices.iter().all(|notice| !notice.contains("left out")), "{notices:?}");
    assert!(flagged(&detector, &clips(&other_speed, None, 100..120)) <= 2);
}

#[test]
fn an_update_removes_the_false_alarms_of_a_new_condition() {
    let mut detector = loaded(&saved(&Detector::builder().fit(clips(&fan(), None, 0..100)).unwrap())).unwrap();
    let moved = fan().with_factory(Factory::B, 6.0).with_severity(3.0);
    let healthy = clips(&moved, None, 200..230);
    assert!(flagged(&detector, &healthy) >= 25);
    assert!(matches!(detector.update(clips(&moved, None, 100..102)), Err(Error::TooFewClips { .. })));
    detector.update(clips(&moved, None, 100..106)).unwrap();
    assert!(flagged(&detector, &healthy) <= 6);
    assert!(flagged(&detector, &clips(&fan(), None, 200..230)) <= 1);
    assert!(flagged(&detector, &clips(&moved, Some(Fault::Bearing), 300..310)) >= 9);
}

#[test]
fn with_labels_only_the_running_time_counts() {
    let detector = Detector::builder().fit(labelled_clips(&drive(), 0..40)).unwrap();
    let mut recording = drive().record_in_factory(SECONDS, None, 99);
    let pause = recording.active[0].1 + 0.1..recording.active.get(1).map_or(SECONDS, |run| run.0) - 0.1;
    add_tone(&mut recording.samples, 3000.0, pause, 0.3);
    assert!(detector.score(&clip(recording.samples.clone())).unwrap().anomalous);
    assert!(!detector.score(&labelled(recording)).unwrap().anomalous);
}

#[test]
fn another_rate_or_a_low_pass_filter_is_no_fault() {
    let detector = Detector::builder().fit(clips(&fan(), None, 0..40)).unwrap();
    let resampled = |audio: &Audio, rate| Audio::mono(audio.to_mono(Channel::default(), rate).unwrap(), rate).unwrap();
    for seed in 100..105 {
        let audio = Audio::mono(sound(&fan(), SECONDS, seed), RATE).unwrap();
        let verdict = |audio: Audio| detector.score(&audio.into()).unwrap();
        approx::assert_abs_diff_eq!(
            verdict(resampled(&audio, 44_100)).score,
            verdict(audio.clone()).score,
            epsilon = 0.05
        );
        let filtered = verdict(resampled(&resampled(&audio, 12_000), RATE));
        assert!(!filtered.anomalous && (5000.0..6000.0).contains(&filtered.judged_below_hz.unwrap()));
    }
}

#[test]
fn padding_and_dropouts_are_no_fault() {
    let detector = Detector::builder().fit(clips(&fan(), None, 0..40)).unwrap();
    for hole in [0..400, 0..1024, 0..4000, 30_000..32_000, 63_000..64_000] {
        let mut samples = sound(&fan(), SECONDS, 99);
        samples[hole.clone()].fill(0.0);
        assert!(!detector.score(&clip(samples)).unwrap().anomalous, "{hole:?}");
    }
    let died = detector.score(&clip([sound(&fan(), 20.0, 0), vec![0.0; 30 * RATE as usize]].concat())).unwrap();
    approx::assert_abs_diff_eq!(died.silent_seconds, 30.0, epsilon = 1.5);
}

#[test]
fn a_long_recording_gets_the_times_of_a_fault_and_no_alarm_from_brief_sounds_around_a_dropout() {
    let machine = fan().with_severity(6.0);
    let record = |seconds, fault| machine.record_in_factory(seconds, fault, 0).samples;
    let detector = Detector::builder().fit([clip(record(400.0, None))]).unwrap();
    let (mut samples, seconds) = (record(300.0, None), |range: Range<usize>| range.start * 16_000..range.end * 16_000);
    let faulty = record(300.0, Some(Fault::Bearing));
    samples[seconds(36..104)].copy_from_slice(&faulty[seconds(36..104)]);
    samples[seconds(40..100)].fill(0.0);
    let verdict = detector.score(&clip(samples.clone())).unwrap();
    assert!(!verdict.anomalous && verdict.stretches.is_empty() && verdict.silent_seconds > 50.0, "{}", verdict.score);

    samples[seconds(200..240)].copy_from_slice(&faulty[seconds(200..240)]);
    let stretches = detector.score(&clip(samples)).unwrap().stretches;
    assert!(
        matches!(&stretches[..], [one] if (190.0..202.0).contains(&one.start) && (238.0..250.0).contains(&one.end)),
        "{stretches:?}"
    );
}

#[test]
fn a_long_file_of_another_rate_scores_as_its_samples_do_on_any_number_of_threads() {
    let (detector, folder) =
        (Detector::builder().fit(clips(&fan(), None, 0..4)).unwrap(), tempfile::tempdir().unwrap());
    let (path, samples) = (folder.path().join("long.wav"), sound(&fan(), 90.0, 9));
    stethos::audio::write_wav(&path, &samples, 24_000).unwrap();
    let expected = detector.score(&Clip::from_samples(samples, 24_000).unwrap()).unwrap();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| detector.score(&Clip::file(&path))).unwrap(), expected);
    }
}
