//! The metrics, against scikit-learn 1.9 and against their definitions.

use approx::assert_abs_diff_eq;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stethos_eval::{DCASE_MAX_FPR, DecisionMetrics, Error, auc, decision_metrics, partial_auc};

fn clips(normal: impl IntoIterator<Item = i32>, anomalous: &[f64]) -> Vec<(f64, bool)> {
    let normal = normal.into_iter().map(|score| (f64::from(score), false));
    normal.chain(anomalous.iter().map(|&score| (score, true))).collect()
}

#[test]
fn areas_match_scikit_learn() {
    for (clips, whole, partial) in [
        (clips(1..=20, &[5.5, 15.5, 18.5, 19.5, 25.0]), 0.77, 0.6315789),
        (clips(1..=20, &[10.0, 19.0, 20.0, 20.0, 21.0]), 0.87, 0.7631579),
        (clips(1..=5, &[3.0, 5.0, 6.0]), 0.8, 0.6929825),
        (clips([0; 5], &[-0.0; 3]), 0.5, 0.5),
        (clips(1..=5, &[-1.0]), 0.0, 0.4736842),
    ] {
        assert_abs_diff_eq!(auc(&clips).unwrap().unwrap(), whole, epsilon = 1e-12);
        assert_abs_diff_eq!(partial_auc(&clips, DCASE_MAX_FPR).unwrap().unwrap(), partial, epsilon = 1e-7);
    }
}

#[test]
fn auc_is_the_share_of_ordered_pairs() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..200 {
        let mut draw = || -> Vec<i32> { (0..rng.random_range(1..30)).map(|_| rng.random_range(-4..5)).collect() };
        let (normal, anomalous) = (draw(), draw());
        let pairs = normal.iter().flat_map(|low| anomalous.iter().map(move |high| (high - low).signum() + 1));
        let expected = f64::from(pairs.sum::<i32>()) / (2 * normal.len() * anomalous.len()) as f64;
        let clips = clips(normal, &anomalous.into_iter().map(f64::from).collect::<Vec<_>>());
        assert_abs_diff_eq!(auc(&clips).unwrap().unwrap(), expected, epsilon = 1e-12);
        assert_abs_diff_eq!(partial_auc(&clips, 1.0).unwrap().unwrap(), expected, epsilon = 1e-12);
    }
}

#[test]
fn decisions_flag_scores_strictly_above_the_threshold() {
    let clips = clips(1..=5, &[2.0, 4.0, 6.0, 7.0, 8.0]);
    let metrics = |precision, recall, f1| Some(DecisionMetrics { precision, recall, f1 });
    assert_eq!(decision_metrics(&clips, 4.0).unwrap(), metrics(0.75, 0.6, 2.0 / 3.0));
    assert_eq!(decision_metrics(&clips, 8.0).unwrap(), metrics(0.0, 0.0, 0.0));
}

#[test]
fn one_class_is_undefined_and_nan_is_refused() {
    for clips in [clips(1..=3, &[]), clips([], &[1.0]), Vec::new()] {
        assert_eq!((auc(&clips).unwrap(), partial_auc(&clips, 0.1).unwrap()), (None, None));
        assert_eq!(decision_metrics(&clips, 0.0).unwrap(), None);
    }
    let with_nan = clips([1], &[f64::NAN]);
    assert!(matches!(auc(&with_nan), Err(Error::NanScore { index: 1 })));
    assert!(matches!(decision_metrics(&with_nan, 0.0), Err(Error::NanScore { index: 1 })));
    assert!(matches!(decision_metrics(&[], f64::NAN), Err(Error::NanThreshold)));
    for max_fpr in [0.0, 1.1, f64::NAN] {
        assert!(matches!(partial_auc(&[], max_fpr), Err(Error::MaxFpr { .. })));
    }
}

#[test]
fn areas_depend_on_the_ranking_alone() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..200 {
        let mut clips: Vec<(f64, bool)> = (0..30).map(|_| (rng.random_range(-9..9).into(), rng.random())).collect();
        let areas =
            |clips: &[(f64, bool)]| [auc(clips), partial_auc(clips, DCASE_MAX_FPR)].map(|area| area.unwrap().unwrap());
        let [whole, partial] = areas(&clips);
        assert!((0.0..=1.0).contains(&whole) && (9.0 / 19.0 - 1e-12..=1.0 + 1e-12).contains(&partial));

        clips.rotate_left(rng.random_range(0..30));
        let stretched: Vec<_> = clips.iter().map(|&(score, anomalous)| (score.exp(), anomalous)).collect();
        assert_eq!(areas(&stretched), [whole, partial]);
        assert_abs_diff_eq!(areas(&clips.repeat(3))[..], [whole, partial][..], epsilon = 1e-12);
        let negated: Vec<_> = clips.iter().map(|&(score, anomalous)| (-score, anomalous)).collect();
        assert_abs_diff_eq!(areas(&negated)[0], 1.0 - whole, epsilon = 1e-12);
    }
}
