//! The pooled views.
#![cfg(test)]

use approx::assert_abs_diff_eq;
use stethos_features::{Pooling, Spectrogram, Views};

const BANDS: usize = 40;

/// Levels from −50 to −30 dB, by a formula that NumPy can repeat.
fn levels(frames: usize) -> Vec<f32> {
    (0..(frames * BANDS) as u64)
        .map(|i| (i * i * 2_654_435_761 % (1 << 32) % 1009) as f32 / 1009.0 * 20.0 - 50.0)
        .collect()
}

fn pooling(levels: Vec<f32>, mask: Option<&[bool]>) -> Option<Pooling> {
    Pooling::new(&Spectrogram::new(levels, BANDS).unwrap(), mask)
}

fn views(levels: Vec<f32>, mask: Option<&[bool]>) -> Views {
    let mut views = Views::default();
    pooling(levels, mask).unwrap().take_views(None, &mut views);
    views
}

#[test]
fn views_match_numpy() {
    let views = views(levels(120), None);
    let expected = [[-40.4446, -40.62, -40.2465], [-39.5814, -40.7093, -38.7627], [16.2295, 12.5499, 6.3823]];
    for ((view, expected), length) in
        [views.steady, views.onset, views.flutter].iter().zip(expected).zip(Pooling::view_lengths(BANDS))
    {
        assert_eq!(view.len(), length);
        assert_abs_diff_eq!([view[0], view[7], view[length - 1]][..], expected[..], epsilon = 1e-3);
    }
}

#[test]
fn masked_frames_do_not_count() {
    let mask: Vec<bool> = (0..120).map(|frame| frame < 60).collect();
    let mut changed = levels(120);
    changed[60 * BANDS..].fill(0.0);
    assert_eq!(views(changed, Some(&mask)), views(levels(120), Some(&mask)));
    assert!(pooling(levels(120), Some(&[false; 120])).is_none());
}

#[test]
fn a_click_is_found_in_time() {
    let mut levels = levels(120);
    levels[77 * BANDS + 10..][..5].fill(0.0);
    assert_eq!(pooling(levels, None).unwrap().sharpest_rise(10..15), 77);
}

#[test]
fn a_cliff_is_a_low_pass_but_a_loud_line_is_not() {
    let with = |change: fn(usize) -> f32| {
        let levels = levels(50).into_iter().enumerate().map(|(cell, level)| level + change(cell % BANDS));
        pooling(levels.collect(), None).unwrap().low_pass()
    };
    assert_eq!(with(|band| if band >= 35 { -60.0 } else { 0.0 }), Some(31));
    assert_eq!(with(|band| if band >= 25 { -60.0 } else { 0.0 }), None);
    assert_eq!(with(|band| if band == 30 { 60.0 } else { 0.0 }), None);
    assert_eq!(with(|band| -1.5 * band as f32), None);
}
