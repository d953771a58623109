//! The Gaussian and the mixture. Reference values are from scikit-learn 1.9.1, in `f64`.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stethos_outliers::{Convergence, Error, Gaussian, Mixture, MixtureSettings};

type TestResult = Result<(), Box<dyn std::error::Error>>;

/// Correlated rows that any language reproduces exactly.
fn pattern(count: usize, dimension: usize) -> Vec<f32> {
    let value = |i: u64| {
        let (row, column) = (i / dimension as u64, i % dimension as u64);
        ((i * i * 31 + i * 17) % 1009) as f32 / 64.0 + (row % 7 * (column % 3)) as f32
    };
    (0..(count * dimension) as u64).map(value).collect()
}

/// Rows of four values in three overlapping clusters.
fn clusters(count: usize) -> Vec<f32> {
    let shift = |i: usize| (i / 4 % 3) as f32 * [14.0, -14.0, 7.0, 0.0][i % 4];
    pattern(count, 4).iter().enumerate().map(|(i, value)| value + shift(i)).collect()
}

/// Rows of eight values from which no covariance can be estimated as it stands.
fn degenerate_rows() -> [(&'static str, Vec<f32>); 9] {
    let edit =
        |edit: fn(usize, f32) -> f32| pattern(200, 8).iter().enumerate().map(|(i, &value)| edit(i, value)).collect();
    [
        ("one row", pattern(1, 8)),
        ("two rows", pattern(2, 8)),
        ("zeros", vec![0.0; 800]),
        ("identical", pattern(1, 8).repeat(50)),
        ("three distinct", pattern(3, 8).repeat(1000)),
        ("constant columns", edit(|i, value| if i % 8 < 3 { -156.5 } else { value })),
        ("rank one", pattern(200, 1).iter().flat_map(|&value| [value; 8]).collect()),
        ("huge", edit(|_, value| value * 1e30)),
        ("tiny", edit(|_, value| value * 1e-30)),
    ]
}

#[test]
fn gaussian_matches_ledoit_wolf() -> TestResult {
    for (count, dimension, seen, unseen) in [
        (40, 5, 9.763732458224244, 2.8650022491728606),
        (12, 30, 15.698678497638204, 49.708381723232556),
        (30, 30, 22.06685135393562, 43.59728463654101),
        (150, 1280, 161.21882360040112, 8015.167736496417),
        (10_000, 128, 137.86669227955463, 119.50086471273379),
    ] {
        let rows = pattern(count + 1, dimension);
        let (train, last) = rows.split_at(count * dimension);
        let model = Gaussian::fit(train, dimension)?;
        assert_relative_eq!(model.distance(&train[..dimension]), seen, max_relative = 1e-9);
        assert_relative_eq!(model.distance(last), unseen, max_relative = 1e-9);
        assert_eq!(model.projection().len(), count.min(dimension) * dimension);
        assert_eq!(Gaussian::from_parts(model.mean(), model.projection(), model.ridge())?, model);
    }
    Ok(())
}

#[test]
fn gaussian_ignores_shift_and_scale() -> TestResult {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..100 {
        let (count, dimension) = (rng.random_range(3..20), rng.random_range(1..20));
        let rows: Vec<f32> = (0..(count + 1) * dimension).map(|_| f32::from(rng.random::<i16>())).collect();
        let moved: Vec<f32> = rows.iter().map(|value| value / 64.0 + 500.0).collect();
        let distance =
            |rows: &[f32]| Gaussian::fit(&rows[dimension..], dimension).map(|model| model.distance(&rows[..dimension]));
        assert_relative_eq!(distance(&rows)?, distance(&moved)?, max_relative = 1e-7);
    }
    Ok(())
}

#[test]
fn degenerate_rows_still_rank_a_stranger_higher() -> TestResult {
    for (name, rows) in degenerate_rows() {
        let mut probes = rows[..8].repeat(2);
        probes[8] += 100.0 + 100.0 * rows[0].abs() + 100.0 * rows[7].abs();
        let gaussian = Gaussian::fit(&rows, 8)?;
        let distances = probes.chunks(8).map(|row| gaussian.distance(row)).collect();
        let mixture = Mixture::fit(&rows, 8, MixtureSettings::default())?;
        for scores in [distances, mixture.negative_log_likelihoods(&probes)] {
            assert!(scores.iter().all(|score| score.is_finite()) && scores[0] < scores[1], "{name}: {scores:?}");
        }
        assert_abs_diff_eq!(mixture.weights().iter().sum::<f64>(), 1.0, epsilon = 1e-9);
    }
    Ok(())
}

#[test]
fn mixture_density_is_exact_even_far_out() -> TestResult {
    let covariances = [1.0, 0.5, 0.5, 2.0, 0.5, 0.0, 0.0, 0.25];
    let mixture = Mixture::from_parts(&[0.3, 0.7], &[0.0, 0.0, 3.0, 1.0], &covariances)?;
    let scores = mixture.negative_log_likelihoods(&[1.0, 1.0, 100.0, 100.0]);
    assert_abs_diff_eq!(scores[..], [3.6437609, 5717.607372], epsilon = 1e-6);
    Ok(())
}

#[test]
fn mixture_reaches_the_optimum_of_scikit_learn() -> TestResult {
    let rows = clusters(3000);
    let settings = MixtureSettings { components: 3, tolerance: 1e-10, ..Default::default() };
    let mixture = Mixture::fit(&rows, 4, settings)?;
    let scores = mixture.negative_log_likelihoods(&rows);
    assert!(mixture.convergence().is_some_and(|end| end.converged));
    assert_abs_diff_eq!(scores.iter().sum::<f64>() / 3000.0, 13.133911580041346, epsilon = 1e-8);
    assert_abs_diff_eq!(scores[..3], [16.0887005, 12.9017280, 13.6596931], epsilon = 1e-3);

    let rebuilt = Mixture::from_parts(&mixture.weights(), &mixture.means(), &mixture.covariances())?;
    assert_eq!(rebuilt.negative_log_likelihoods(&rows), scores);
    assert_eq!(mixture.negative_log_likelihoods(&rows[400..404]), [scores[100]]);
    Ok(())
}

#[test]
fn every_forced_round_raises_the_likelihood() -> TestResult {
    let rows = clusters(3000);
    let mut previous = f64::INFINITY;
    for rounds in [0, 1, 2, 5, 20] {
        let mixture =
            Mixture::fit(&rows, 4, MixtureSettings { max_rounds: rounds, tolerance: 0.0, ..Default::default() })?;
        assert_eq!(mixture.convergence(), Some(Convergence { rounds, converged: false }));
        let loss = mixture.negative_log_likelihoods(&rows).iter().sum();
        assert!(loss < previous, "{rounds} rounds");
        previous = loss;
    }
    Ok(())
}

#[test]
fn mixture_depends_on_the_seed_but_not_on_the_threads() -> TestResult {
    let rows = clusters(10_000);
    let run = |threads, seed| -> Result<_, Box<dyn std::error::Error>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let mixture = pool.install(|| Mixture::fit(&rows, 4, MixtureSettings { seed, ..Default::default() }))?;
        Ok(pool.install(|| mixture.negative_log_likelihoods(&rows)))
    };
    let alone = run(1, 0)?;
    assert!(alone == run(2, 0)? && alone == run(7, 0)?);
    assert!(alone != run(1, 1)?);
    Ok(())
}

#[test]
fn unusable_rows_score_nan() -> TestResult {
    let rows = clusters(50);
    let gaussian = Gaussian::fit(&rows, 4)?;
    assert!(gaussian.distance(&rows[..3]).is_nan() && gaussian.distance(&[f32::NAN; 4]).is_nan());
    let mixture = Mixture::fit(&rows, 4, MixtureSettings::default())?;
    let scores = mixture.negative_log_likelihoods(&[&rows[..7], &[f32::NAN, 1.0]].concat());
    assert_eq!(scores.iter().map(|score| score.is_nan()).collect::<Vec<_>>(), [false, true, true]);
    assert!(mixture.negative_log_likelihoods(&[]).is_empty());
    Ok(())
}

#[test]
fn bad_rows_and_settings_are_refused() {
    let what = "rows";
    let defaults = MixtureSettings::default();
    for (rows, dimension, error) in [
        (&[][..], 2, Error::Empty { what }),
        (&[1.0, f32::NAN], 2, Error::NotFinite { what, index: 1 }),
        (&[1.0, 2.0, 3.0], 2, Error::Ragged { what, values: 3, dimension: 2 }),
        (&[1.0], 0, Error::Ragged { what, values: 1, dimension: 0 }),
    ] {
        assert_eq!(Gaussian::fit(rows, dimension).err().as_ref(), Some(&error));
        assert_eq!(Mixture::fit(rows, dimension, defaults).err(), Some(error));
    }
    assert!(Mixture::fit(&[1.0], 1, MixtureSettings { components: 0, ..defaults }).is_err());
    assert!(Mixture::fit(&[1.0], 1, MixtureSettings { tolerance: f64::NAN, ..defaults }).is_err());
}

#[test]
fn damaged_parts_are_refused() {
    assert!(Gaussian::from_parts(&[0.0, 0.0], &[1.0, 0.0], None).is_err());
    assert!(Gaussian::from_parts(&[0.0, 0.0], &[1.0, 0.0], Some(0.0)).is_err());
    assert!(Gaussian::from_parts(&[f64::NAN], &[1.0], None).is_err());
    assert_eq!(Mixture::from_parts(&[1.0], &[0.0], &[-1.0]).err(), Some(Error::NotPositiveDefinite));
    assert!(Mixture::from_parts(&[0.5], &[0.0], &[1.0]).is_err());
    assert!(Mixture::from_parts(&[1.5, -0.5], &[0.0; 2], &[1.0; 2]).is_err());
    assert!(Mixture::from_parts(&[0.5, 0.5], &[0.0; 3], &[1.0; 6]).is_err());
    assert!(Mixture::from_parts(&[1.0], &[0.0; 2], &[1.0; 2]).is_err());
}
