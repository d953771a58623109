use stethos::denoise::deep_xi::{Size, Training};
use stethos::denoise::si_sdr;
use stethos::{Denoiser, Error, Spectrogram};

use super::*;

fn small(method: &str, epochs: usize) -> DetectorBuilder {
    Detector::builder().method(method).bands(32).epochs(epochs)
}

fn assert_ranks_faults_higher(detector: &Detector, healthy: &[Clip], faulty: &[Clip]) {
    let scores = [(healthy, false), (faulty, true)]
        .map(|(clips, label)| clips.iter().map(move |clip| (detector.score(clip).unwrap().score, label)));
    let auc = stethos::eval::auc(&scores.into_iter().flatten().collect::<Vec<_>>()).unwrap().unwrap();
    assert!(auc > 0.9, "{}: {auc}", detector.method());
}

#[test]
fn the_autoencoder_holds_out_a_fifth_and_finds_a_plain_fault() {
    let detector = Detector::builder().method("autoencoder").bands(32).fit(clips(&fan(), None, 0..30)).unwrap();
    let (_, calibration) = detector.calibrations().next().unwrap();
    assert_eq!((calibration.trained_on, calibration.calibrated_on), (24, 6));
    assert_ranks_faults_higher(
        &detector,
        &clips(&fan(), None, 100..110),
        &clips(&fan().with_severity(6.0), Some(Fault::Bearing), 110..120),
    );
}

#[test]
fn the_activity_detector_tells_when_the_machine_ran_in_a_long_clip() {
    let detector = small("activity", 3).fit(labelled_clips(&drive(), 0..20)).unwrap();
    let long = labelled(drive().record_in_factory(30.0, None, 99));
    let frames = |activity: &Activity| activity.frames(938, 0.032);
    let (found, truth) = (frames(&detector.activity(&long).unwrap()), frames(long.activity().unwrap()));
    assert_eq!(detector.activity_probabilities(&long).unwrap().len(), 938);
    assert!(found.iter().zip(&truth).filter(|(a, b)| a == b).count() > 890);

    // A machine that stays silent while its log says that it runs is the paper's kind of fault.
    let stalled = |seed| {
        clip(stethos_sim::factory_noise(stethos_sim::Factory::A, SECONDS, seed))
            .with_activity(Activity::new([0.0..1.0, 2.0..4.0]).unwrap())
    };
    assert_ranks_faults_higher(
        &detector,
        &labelled_clips(&drive(), 100..105),
        &(0..5).map(stalled).collect::<Vec<_>>(),
    );
}

#[test]
fn missing_or_useless_labels_are_named() {
    let with = |spans: Option<Range<f64>>| {
        clips(&drive(), None, 0..4)
            .into_iter()
            .map(|clip| clip.with_activity(Activity::new(spans.clone()).unwrap()))
            .collect::<Vec<_>>()
    };
    assert!(matches!(small("activity-gmm", 1).fit(clips(&drive(), None, 0..4)), Err(Error::MissingActivity { .. })));
    assert!(matches!(small("activity", 1).fit(with(Some(0.0..4.0))), Err(Error::ConstantActivity { state: "on", .. })));
    assert!(matches!(small("activity", 1).fit(with(None)), Err(Error::ConstantActivity { state: "off", .. })));
    assert!(small("activity", 1).fit(with(Some(1.0..9.0))).unwrap_err().to_string().contains("the clip lasts 4.000 s"));

    let detector = small("autoencoder-active", 1).fit(with(Some(1.0..3.0))).unwrap();
    assert!(matches!(detector.score(&with(None)[0]), Err(Error::NeverActive { .. })));
    assert!(matches!(detector.score(&clips(&drive(), None, 0..1)[0]), Err(Error::MissingActivity { .. })));
    assert!(matches!(detector.activity(&with(None)[0]), Err(Error::NoActivityDetector { .. })));
}

#[test]
fn the_classifier_hears_a_clip_that_claims_another_section() {
    let unit = |unit, section: &str, seeds| {
        clips(&Machine::new(Kind::Steady, unit), None, seeds)
            .into_iter()
            .map(|clip| clip.with_section(section))
            .collect::<Vec<_>>()
    };
    let train = [unit(0, "a", 0..12), unit(1, "b", 12..24)].concat();
    for method in ["mobilenet", "mobilenet-embedding"] {
        let detector = small(method, 12).learning_rate(2e-3).fit(&train).unwrap();
        assert_ranks_faults_higher(&detector, &unit(0, "a", 100..106), &unit(1, "a", 106..112));
        assert!(
            detector.score(&unit(0, "c", 0..1)[0]).unwrap_err().to_string().contains("no section \"c\", only a, b")
        );
    }
    assert!(matches!(small("mobilenet", 1).fit(&train[..12]), Err(Error::OneSection { .. })));
}

#[test]
fn a_denoiser_learns_from_a_log_and_travels_inside_the_model() {
    let training =
        Training { size: Size { blocks: 2, channels: 64, causal: true }, epochs: 40, learning_rate: 3e-3, seed: 0 };
    let (machine, builder) =
        (drive().with_factory(stethos_sim::Factory::A, 0.0), || Denoiser::builder().training(training));
    let healthy = labelled_clips(&machine, 0..16);
    let denoiser = builder().fit_by_activity(&healthy).unwrap();
    let (clean, noisy) = (machine.record(SECONDS, None, 99).samples, sound(&machine, SECONDS, 99));
    assert!(si_sdr(&denoiser.apply(&noisy, RATE).unwrap(), &clean) > si_sdr(&noisy, &clean) + 1.0);

    let detector = Detector::builder().denoiser(denoiser.clone()).fit(&healthy).unwrap();
    assert_eq!(loaded(&saved(&detector)).unwrap().score(&healthy[0]).unwrap(), detector.score(&healthy[0]).unwrap());
    assert!(matches!(detector.score(&Spectrogram::new(vec![0.0; 12_800], 128).unwrap().into()), Err(Error::NotSound)));
    assert!(
        Detector::builder()
            .sample_rate(8000)
            .denoiser(denoiser)
            .fit(&healthy)
            .unwrap_err()
            .to_string()
            .contains("trained at 16000 Hz")
    );
    assert!(matches!(builder().fit(&healthy, &[clip(vec![0.0; 16_000])]), Err(Error::SilentNoise)));
}

#[test]
fn overlapping_windows_score_as_each_does_alone_on_any_number_of_threads() {
    let unit = |unit: u32| {
        labelled_clips(&Machine::new(Kind::Intermittent, unit), 0..3)
            .into_iter()
            .map(move |clip| clip.with_section(unit.to_string()))
    };
    let (train, long): (Vec<Clip>, _) =
        ((0..2).flat_map(unit).collect(), labelled(drive().record_in_factory(60.0, None, 7)));
    for method in
        ["profile+autoencoder-mahalanobis", "autoencoder+activity-gmm", "mobilenet-baseline", "mobilenet-embedding"]
    {
        let detector = Detector::builder().method(method).bands(8).epochs(1).fit(&train).unwrap();
        let (log_mel, _) = detector.front_end().log_mel(&long).unwrap();
        let score =
            |frames: Range<usize>| detector.score(&Clip::from(log_mel.slice(frames)).with_section("0")).unwrap();
        let on = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| score(0..log_mel.frames()))
        };
        let whole = on(1);
        assert!(whole == on(4) && whole.windows.len() == 56, "{method}: {}", whole.windows.len());
        for window in whole.windows.iter().rev().step_by(5) {
            let first = (window.start / 0.032).round() as usize;
            assert_eq!(score(first..first + 126).score, window.score.value, "{method}");
        }
    }
}
