//! Means over seeds, and their intervals.
#![cfg(test)]

use approx::assert_abs_diff_eq;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stethos_eval::{Edition, ScoredClip, SectionScores, Summary};

/// Scores that are uniform on 0 to 1, and `shift` higher for anomalies: the AUC is 1 − (1 − shift)²/2.
fn run(seed: u64, count: usize, shift: f64) -> Vec<SectionScores> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let names =
        [("normal", 0.0), ("anomaly", shift)].into_iter().flat_map(|class| (0..count).zip(std::iter::repeat(class)));
    let clips = names.map(|(index, (label, shift))| {
        ScoredClip::new(format!("{label}_{index}.wav"), shift + random.random::<f64>(), None)
    });
    vec![SectionScores { machine: "fan".into(), section: "id_00".into(), clips: clips.collect() }]
}

fn summary(runs: &[Vec<SectionScores>]) -> Summary {
    Summary::of(Edition::Dcase2020, runs).unwrap()
}

#[test]
fn an_interval_at_chance_is_as_wide_as_mann_and_whitneys() {
    let auc = summary(&[run(0, 200, 0.0)]).rows[0].auc.unwrap();
    let deviation = (401.0f64 / (12.0 * 200.0 * 200.0)).sqrt();
    assert_abs_diff_eq!(auc.high - auc.low, 2.0 * 1.96 * deviation, epsilon = 0.01);
    assert_eq!(auc.deviation, None);
}

#[test]
fn intervals_hold_the_true_auc_about_19_times_in_20() {
    let holds = |seed: &u64| {
        summary(&[run(*seed, 40, 0.3)]).rows[0].auc.is_some_and(|auc| (auc.low..auc.high).contains(&0.755))
    };
    assert!((88..100).contains(&(0..100).filter(holds).count()));
}

#[test]
fn seeds_give_a_mean_and_a_spread_and_must_score_the_same_clips() {
    let both = summary(&[run(0, 9, 2.0), run(1, 9, -2.0)]).rows[0].auc.unwrap();
    assert_eq!((both.mean, both.deviation, both.low, both.high), (0.5, Some(0.5f64.sqrt()), 0.0, 1.0));
    assert!(Summary::of(Edition::Dcase2020, &[run(0, 9, 0.0), run(0, 8, 0.0)]).is_err());
    assert!(Summary::of(Edition::Dcase2020, &[]).is_err());
}

#[test]
fn a_gain_is_paired_so_it_shows_where_the_intervals_overlap() {
    let (old, new) = (summary(&[run(0, 100, 0.2)]), summary(&[run(0, 100, 0.23)]));
    assert!(new.official_score.unwrap().low < old.official_score.unwrap().mean);
    assert!(new.gain_over(&old).unwrap().low > 0.0);
    assert_eq!(old.gain_over(&old).map(|gain| (gain.low, gain.high)), Some((0.0, 0.0)));
}
