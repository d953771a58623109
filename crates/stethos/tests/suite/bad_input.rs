use stethos::{Error, Spectrogram, ThresholdRule};

use super::*;

#[test]
fn clips_that_cannot_be_judged_get_no_score() {
    let detector = Detector::builder().fit(clips(&fan(), None, 0..4)).unwrap();
    let refusal = |clip: Clip| detector.score(&clip).unwrap_err().to_string();
    assert!(refusal(clip(sound(&fan(), 0.2, 0))).contains("too short"));
    assert!(refusal(clip(vec![0.1; 10])).contains("too short"));
    assert!(refusal(clip(vec![0.0; 200_000])).contains("no signal"));
    let narrow = refusal(Clip::from_samples(sound(&fan(), 2.0, 0), 8000).unwrap());
    assert!(narrow.contains("8000 Hz") && narrow.contains("16000 Hz"));
    assert!(refusal(Spectrogram::new(vec![0.0; 128 * 200], 200).unwrap().into()).contains("transposed"));
    assert!(refusal(Clip::file("no/such.wav")).starts_with("no/such.wav: "));
    assert!(refusal(Spectrogram::new(vec![3e38; 128 * 200], 128).unwrap().into()).contains("not a finite number"));
}

#[test]
fn a_bad_clip_ends_the_fit_unless_it_may_be_skipped() {
    let mut healthy = clips(&fan(), None, 0..4);
    let without = saved(&Detector::builder().fit(&healthy).unwrap());
    healthy.push(Clip::file("missing.wav"));
    assert!(Detector::builder().fit(&healthy).unwrap_err().to_string().starts_with("missing.wav: "));
    let (detector, messages) = fit_listening(Detector::builder().skip_unusable(true), &healthy);
    assert!(saved(&detector) == without && messages.len() == 1 && messages[0].starts_with("missing.wav: "));
}

#[test]
fn bad_settings_and_too_few_clips_are_errors() {
    let (healthy, builder) = (clips(&fan(), None, 0..3), Detector::builder);
    assert!(matches!(builder().fit(&healthy[..0]), Err(Error::NoClips)));
    assert!(matches!(builder().fit(&healthy[..2]), Err(Error::TooFewClips { found: 2, needed: 3 })));
    assert!(matches!(builder().threshold(ThresholdRule::Gamma).fit(&healthy[..1]), Err(Error::TooFewClips { .. })));
    assert!(matches!(builder().method("profile+").fit(&healthy), Err(Error::UnknownMethod { .. })));
    assert!(matches!(builder().per_section(true).fit(&healthy), Err(Error::MissingSection)));
    assert!(matches!(builder().on_event(|_| ControlFlow::Break(())).fit(&healthy), Err(Error::Cancelled)));
    for bad in [
        builder().false_alarm_rate(f64::NAN),
        builder().epochs(0),
        builder().bands(0),
        builder().sample_rate(0),
        builder().sample_rate(u32::MAX),
    ] {
        assert!(bad.fit(&healthy).is_err());
    }
}

#[test]
fn odd_but_valid_training_sets_give_a_model() {
    let few: Vec<Clip> = (0..12).map(|seed| clip(sound(&fan(), 1.0, seed))).collect();
    for bands in [1, 2, 5, 17, 128] {
        assert!(Detector::builder().bands(bands).fit(&few).unwrap().score(&few[0]).unwrap().score.is_finite());
    }
    let (detector, notices) = fit_listening(Detector::builder(), &[&few[..4], &few[..4]].concat());
    assert!(
        notices[0].starts_with("4 clips are copies")
            && saved(&detector) == saved(&Detector::builder().fit(&few[..4]).unwrap())
    );
    let telephone: Vec<Clip> = (0..3).map(|seed| Clip::from_samples(sound(&fan(), 1.0, seed), 8000).unwrap()).collect();
    assert_eq!(Detector::builder().fit(telephone).unwrap().front_end().settings().sample_rate, 8000);
}
