//! Thresholds and standardisation. Reference values are from SciPy 1.17.1.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, Gamma, LogNormal, Normal};
use stethos_outliers::{Error, FalseAlarmRate, Standardiser, calibrated_threshold, gamma_threshold, p_value};

type TestResult = Result<(), Box<dyn std::error::Error>>;

/// 200 evenly spaced quantiles.
fn quantiles(inverse_cdf: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..200).map(|i| inverse_cdf((f64::from(i) + 0.5) / 200.0)).collect()
}

fn one_to(last: u32) -> Vec<f64> {
    (1..=last).map(f64::from).collect()
}

#[test]
fn gamma_matches_scipy_on_regular_scores() -> TestResult {
    let tenth = FalseAlarmRate::new(0.1)?;
    let few = [2.1, 2.9, 3.3, 3.6, 3.9, 4.1, 4.4, 4.7, 5.0, 5.4, 5.9, 6.6, 7.8];
    assert_abs_diff_eq!(gamma_threshold(&few, tenth)?, 6.62152, epsilon = 1e-4);
    assert_abs_diff_eq!(gamma_threshold(&few.map(|x| x - 20.0), tenth)?, -13.37848, epsilon = 1e-4);

    for (shape, at_tenth, at_hundredth) in
        [(2.0, 4.686787, 13.038611), (5.0, 16.978643, 27.896243), (30.0, 104.541748, 125.548301)]
    {
        let gamma = Gamma::new(shape, 1.0)?;
        let scores = quantiles(|p| 3.0 * gamma.inverse_cdf(p) - 7.0);
        assert_relative_eq!(gamma_threshold(&scores, tenth)?, at_tenth, max_relative = 1e-4);
        assert_relative_eq!(gamma_threshold(&scores, FalseAlarmRate::default())?, at_hundredth, max_relative = 1e-4);
    }
    Ok(())
}

#[test]
fn gamma_is_sound_where_scipy_degenerates() -> TestResult {
    let normal = quantiles(|p| Normal::standard().inverse_cdf(p));
    let cases = [
        ("symmetric", normal.clone()),
        ("left-skewed", quantiles(f64::ln)),
        ("one outlier", [&normal[..], &[50.0]].concat()),
        ("log-normal", normal.iter().map(|x| x.exp()).collect()),
        ("large log-normal", normal.iter().map(|x| 1e3 * x.exp()).collect()),
        ("tiny log-normal", normal.iter().map(|x| 1e-30 * x.exp()).collect()),
    ];
    for (name, scores) in cases {
        let threshold = gamma_threshold(&scores, FalseAlarmRate::new(0.1)?)?;
        let flagged = scores.iter().filter(|&&score| score > threshold).count();
        assert!(flagged <= 20, "{name}: {flagged} flagged");
        let fitted = Standardiser::fit(&scores, 0.0)?.apply(threshold);
        assert!((0.0..1.5).contains(&fitted), "{name}: {fitted} deviations above the mean");
    }
    Ok(())
}

#[test]
fn gamma_falls_back_to_the_empirical_quantile() -> TestResult {
    let tenth = FalseAlarmRate::new(0.1)?;
    assert_eq!(gamma_threshold(&[0.1; 30], tenth)?, 0.1);
    assert_eq!(gamma_threshold(&[-3.0], tenth)?, -3.0);
    assert_abs_diff_eq!(gamma_threshold(&[3.0, 1.0, 2.0], tenth)?, 2.8, epsilon = 1e-12);
    Ok(())
}

#[test]
fn enough_scores_give_the_conformal_rank() -> TestResult {
    let cases = [
        (19, 0.05, 19.0, 0.05),
        (99, 0.01, 99.0, 0.01),
        (99, 0.29, 71.0, 0.29),
        (24, 0.1, 23.0, 0.08),
        (3, 1.0 - 1e-12, 1.0, 0.75),
    ];
    for (count, rate, threshold, promised) in cases {
        let calibration = calibrated_threshold(&one_to(count), FalseAlarmRate::new(rate)?)?;
        assert_eq!(calibration.threshold, threshold);
        assert_abs_diff_eq!(calibration.promised_rate, promised, epsilon = 1e-12);
    }
    Ok(())
}

#[test]
fn scores_without_spread_are_their_own_threshold() -> TestResult {
    for (scores, promised) in [(&[-0.7; 9][..], 0.1), (&[-0.7], 0.5)] {
        let calibration = calibrated_threshold(scores, FalseAlarmRate::default())?;
        assert_eq!((calibration.threshold, calibration.promised_rate), (-0.7, promised));
    }
    Ok(())
}

#[test]
fn calibration_follows_the_scores_and_rises_as_the_rate_falls() -> TestResult {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for count in 2..60 {
        let scores: Vec<f64> = (0..count).map(|_| rng.random_range(-5.0..1.0)).collect();
        let moved: Vec<f64> = scores.iter().rev().map(|score| 7.0 * score - 100.0).collect();
        let mut previous = f64::NEG_INFINITY;
        for rate in [0.5, 0.1, 0.05, 0.01, 0.001] {
            let rate = FalseAlarmRate::new(rate)?;
            let found = calibrated_threshold(&scores, rate)?;
            assert!(found.threshold >= previous);
            if found.promised_rate > rate.get() {
                assert!(scores.iter().all(|&score| score < found.threshold));
            }
            assert_abs_diff_eq!(
                calibrated_threshold(&moved, rate)?.threshold,
                7.0 * found.threshold - 100.0,
                epsilon = 1e-7
            );
            previous = found.threshold;
        }
    }
    Ok(())
}

/// Checks the mean realised rate, as a multiple of the rate asked for, and how far out the median threshold lies.
fn simulate<D>(law: D, most_excess: f64) -> TestResult
where
    D: ContinuousCDF<f64, f64> + std::fmt::Debug,
{
    const TRIALS: usize = 2000;
    const GRID: u32 = 20_000;
    let population: Vec<f64> = (0..GRID).map(|i| law.inverse_cdf((f64::from(i) + 0.5) / f64::from(GRID))).collect();
    let median = law.inverse_cdf(0.5);
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for (count, asked) in [4, 6, 10, 20, 50, 100].into_iter().flat_map(|n| [(n, 0.01), (n, 0.05)]) {
        let mut thresholds = Vec::new();
        for _ in 0..TRIALS {
            let scores: Vec<f64> = (0..count).map(|_| population[rng.random_range(0..population.len())]).collect();
            thresholds.push(calibrated_threshold(&scores, FalseAlarmRate::new(asked)?)?.threshold);
        }
        thresholds.sort_by(f64::total_cmp);
        let realised = thresholds.iter().map(|&threshold| law.sf(threshold)).sum::<f64>() / TRIALS as f64;
        let reach = (thresholds[TRIALS / 2] - median) / (law.inverse_cdf(1.0 - asked) - median);
        let case = format!("{law:?}, {count} scores, {asked}: rate {realised}, reach {reach}");
        assert!((0.1..most_excess).contains(&(realised / asked)), "{case}");
        assert!(reach < 2.5, "{case}");
    }
    Ok(())
}

#[test]
fn the_realised_rate_stays_near_the_one_asked_for() -> TestResult {
    simulate(Normal::new(-3.0, 2.0)?, 1.1)?;
    simulate(Gamma::new(4.0, 1.0)?, 1.7)?;
    simulate(LogNormal::new(0.0, 0.5)?, 2.5)?;
    simulate(LogNormal::new(0.0, 1.0)?, 5.5)
}

#[test]
fn p_values_count_ties_against_the_score() {
    let found = [0.0, 2.0, 3.5, 9.0].map(|score| p_value(&one_to(4), score));
    assert_eq!(found, [1.0, 0.8, 0.4, 0.2]);
    assert_eq!(p_value(&[], 1.0), 1.0);
    assert!(p_value(&[1.0], f64::NAN).is_nan());
}

#[test]
fn standardising_uses_the_population_variance() -> TestResult {
    let scores = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0];
    assert_abs_diff_eq!(Standardiser::fit(&scores, 0.0)?.apply(9.0), 2.0, epsilon = 1e-12);
    let damped = Standardiser::fit(&scores, 12.0)?;
    assert_abs_diff_eq!(damped.apply(9.0), 1.0, epsilon = 1e-12);
    assert_eq!(Standardiser::from_parts(damped.mean(), damped.scale())?, damped);
    assert_abs_diff_eq!(Standardiser::fit(&[0.1; 7], 0.0)?.apply(0.6), 0.5, epsilon = 1e-12);
    Ok(())
}

#[test]
fn bad_input_is_refused() {
    for rate in [0.0, 1.0, -0.1, f64::NAN] {
        assert!(FalseAlarmRate::new(rate).is_err(), "{rate}");
    }
    let rate = FalseAlarmRate::default();
    assert_eq!(gamma_threshold(&[], rate), Err(Error::Empty { what: "scores" }));
    assert_eq!(calibrated_threshold(&[1.0, f64::NAN], rate), Err(Error::NotFinite { what: "scores", index: 1 }));
    assert!(gamma_threshold(&[f64::MIN, f64::MAX], rate).is_err());
    assert!(Standardiser::fit(&[1.0], -1.0).is_err());
    assert!(Standardiser::from_parts(0.0, 0.0).is_err());
}
