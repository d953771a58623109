use stethos::{Denoiser, Error, Registry};

use super::*;

/// Two units that start and stop, which every method can learn.
fn material(seeds: Range<u64>) -> Vec<Clip> {
    let unit = |unit: u32| {
        labelled_clips(&Machine::new(Kind::Intermittent, unit), seeds.clone())
            .into_iter()
            .map(move |clip| clip.with_section(unit.to_string()))
    };
    (0..2).flat_map(unit).collect()
}

fn builders() -> impl Iterator<Item = impl Fn() -> DetectorBuilder + Sync> {
    let mut names = Registry::default().names();
    names.push(names[..names.len().min(2)].join("+"));
    let plain = names.into_iter().map(|name| (name, false));
    plain.chain([("profile".to_owned(), true)]).map(|(name, elaborate)| {
        move || {
            let builder = Detector::builder().method(&*name).bands(24).epochs(1);
            if elaborate { builder.per_section(true).denoiser(Denoiser::classical()) } else { builder }
        }
    })
}

#[test]
fn every_method_gives_the_same_file_in_any_order_on_any_number_of_threads() {
    let forwards = material(0..4);
    let backwards: Vec<Clip> = forwards.iter().rev().cloned().collect();
    for builder in builders() {
        let fit = |threads, clips: &[Clip], seed| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            saved(&pool.install(|| builder().seed(seed).fit(clips)).unwrap())
        };
        let bytes = fit(1, &forwards, 0);
        assert!(bytes == fit(3, &backwards, 0), "{:?}", builder());
        assert!(bytes != fit(1, &forwards, 1), "{:?}", builder());
    }
}

#[test]
fn every_method_scores_the_same_after_saving_and_loading() {
    let (train, test) = (material(0..4), material(9..10));
    for builder in builders() {
        let detector = builder().fit(&train).unwrap();
        let restored = loaded(&saved(&detector)).unwrap();
        for (clip, verdict) in test.iter().zip(restored.score_all(&test)) {
            assert_eq!(verdict.unwrap(), detector.score(clip).unwrap(), "{:?}", builder());
        }
        assert!(saved(&restored) == saved(&detector), "{:?}", builder());
    }
}

#[test]
fn a_cut_altered_or_newer_file_is_refused() {
    let bytes = saved(&Detector::builder().bands(8).fit(clips(&fan(), None, 0..4)).unwrap());
    for position in (0..bytes.len()).step_by(7) {
        assert!(matches!(loaded(&bytes[..position]).unwrap_err().cause(), Error::Damaged { .. }));
        let mut altered = bytes.clone();
        altered[position] ^= 0x04;
        // The header's padding and the spelling of its numbers can change without changing the model.
        assert!(loaded(&altered).map_or(true, |detector| saved(&detector) == bytes), "byte {position}");
    }
    let version = bytes.windows(10).position(|text| text == br#"format\":1"#).unwrap() + 9;
    let mut newer = bytes;
    newer[version] = b'2';
    assert!(matches!(loaded(&newer).unwrap_err().cause(), Error::NewerFormat { found: 2, supported: 1 }));
}

#[test]
fn public_types_can_be_sent_and_shared() {
    use stethos::bench::{Benchmark, Outcome, Results};
    use stethos::{
        ActivityLog, AnyMethod, Excerpt, Files, FrontEnd, Mixer, Monitor, State, Training, Verdict, audio, denoise,
    };

    fn check<T: Send + Sync>() {}
    check::<(Detector, DetectorBuilder, Clip, Verdict, Error, Monitor, Denoiser, Mixer, Registry, AnyMethod)>();
    check::<(Benchmark, Outcome, Results, ActivityLog, Excerpt, Files, FrontEnd, State, Training, Event)>();
    check::<(audio::Reader, audio::Resampler, audio::WavWriter, audio::PipeReader<std::fs::File>, denoise::Stream)>();
}
