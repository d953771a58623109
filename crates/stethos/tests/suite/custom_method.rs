use approx::assert_abs_diff_eq;
use stethos::methods::Ensemble;
use stethos::{AnyMethod, Excerpt, Method, Registry, Result, Score, Spectrogram, State, ThresholdRule, Training};

use super::*;

/// How far the first cell lies above the healthy clips' mean, times a factor.
struct Level(f64);

impl Method for Level {
    type Features = f64;
    type Model = f64;

    fn name(&self) -> String {
        format!("level-{}", self.0)
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<f64> {
        Ok(excerpt.log_mel().values()[0].into())
    }

    fn fit(&self, healthy: &[&f64], _: &Training) -> Result<f64> {
        Ok(healthy.iter().copied().sum::<f64>() / healthy.len() as f64)
    }

    fn score(&self, mean: &f64, level: &f64) -> Result<Score> {
        Ok((self.0 * (level - mean)).into())
    }

    fn save(&self, mean: &f64) -> Result<State> {
        Ok(State::default().with_f64s("mean", [*mean]))
    }

    fn load(&self, state: &State, _: usize) -> Result<f64> {
        state.numbers("mean").map(|[mean]| mean)
    }
}

fn at_level(level: f32) -> Clip {
    Spectrogram::new(vec![level; 128 * 40], 128).unwrap().into()
}

#[test]
fn a_users_method_is_calibrated_by_folds_and_saved() {
    let detector =
        Detector::builder().method(Level(1.0)).false_alarm_rate(0.2).fit([1.0, 2.0, 3.0, 6.0].map(at_level)).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    detector.save(file.path()).unwrap();
    assert!(Detector::load(file.path()).unwrap_err().to_string().contains("level-1"));
    let verdict =
        Detector::load_with(file.path(), &Registry::default().with(Level(1.0))).unwrap().score(&at_level(8.0)).unwrap();
    // The highest held-out score is that of 6 against the mean of 1, 2 and 3.
    assert_eq!((verdict.score, verdict.threshold, verdict.anomalous, verdict.p_value), (5.0, 4.0, true, Some(0.2)));
}

#[test]
fn an_ensemble_sums_standardised_scores() {
    let ensemble = Ensemble::new([AnyMethod::new(Level(1.0)), AnyMethod::new(Level(50.0))]);
    let detector = Detector::builder()
        .method(ensemble)
        .threshold(ThresholdRule::Gamma)
        .fit([2.0, 4.0, 5.0, 6.0, 8.0].map(at_level));
    // Those levels have mean 5 and deviation 2, so either member puts 11 at three deviations.
    let verdict = detector.unwrap().score(&at_level(11.0)).unwrap();
    assert_abs_diff_eq!([verdict.score, verdict.parts[0], verdict.parts[1]][..], [6.0, 3.0, 3.0][..], epsilon = 1e-9);
}

#[test]
fn a_long_clip_is_scored_in_windows_that_cover_it() {
    let detector = Detector::builder().method(Level(1.0)).fit([-1.0, 0.0, 1.0].map(at_level)).unwrap();
    let starts = |frames: usize| {
        let ramp = Spectrogram::new((0..frames * 128).map(|cell| (cell / 128) as f32).collect(), 128).unwrap();
        detector
            .score(&ramp.into())
            .unwrap()
            .windows
            .iter()
            .map(|window| window.score.value as usize)
            .collect::<Vec<_>>()
    };
    assert_eq!(starts(80), [0]);
    assert_eq!(starts(83), [0, 10, 20, 30, 40, 43]);
    assert_eq!(starts(2000), (0..=1960).step_by(10).collect::<Vec<_>>());
}
