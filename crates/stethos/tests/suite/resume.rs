//! Fits that are interrupted.

use std::path::Path;

use stethos::denoise::deep_xi::{Size, Training};
use stethos::{Denoiser, Error, Stage, remove_checkpoint};

use super::*;

/// Counts training steps, and cancels at the `limit`-th.
fn stopping(limit: usize) -> (Arc<Mutex<usize>>, impl Fn(Event) -> ControlFlow<()> + Send + Sync + 'static) {
    let steps = Arc::new(Mutex::new(0));
    (steps.clone(), move |event| {
        let mut steps = steps.lock().unwrap();
        *steps += usize::from(matches!(event, Event::Progress { stage: Stage::Training, .. }));
        if *steps == limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

/// The model's bytes, and the steps that it took.
fn fit(clips: &[Clip], epochs: usize, checkpoint: &Path, limit: usize) -> (stethos::Result<Vec<u8>>, usize) {
    let (steps, listener) = stopping(limit);
    let builder = Detector::builder().method("autoencoder+activity-autoencoder").bands(16).epochs(epochs);
    let model = builder.checkpoint(checkpoint).on_event(listener).fit(clips).map(|detector| saved(&detector));
    (model, *steps.lock().unwrap())
}

#[test]
fn a_fit_of_several_networks_resumes_to_the_same_model() {
    let (folder, clips) = (tempfile::tempdir().unwrap(), labelled_clips(&drive(), 0..5));
    let path = folder.path().join("checkpoint");
    let (whole, steps) = fit(&clips, 3, &path, usize::MAX);
    for limit in [2, steps / 2, steps - 1] {
        remove_checkpoint(&path).unwrap();
        assert!(matches!(fit(&clips, 3, &path, limit).0, Err(Error::Cancelled)));
        let (resumed, remaining) = fit(&clips, 3, &path, usize::MAX);
        assert!(resumed.unwrap() == *whole.as_ref().unwrap() && remaining < steps, "{limit}: {remaining} of {steps}");
    }
}

#[test]
fn a_checkpoint_of_other_clips_or_settings_is_not_used() {
    let (folder, clips) = (tempfile::tempdir().unwrap(), labelled_clips(&drive(), 0..6));
    let path = folder.path().join("checkpoint");
    let (_, steps) = fit(&clips[..5], 2, &path, usize::MAX);
    assert_eq!(fit(&clips[..5], 2, &path, usize::MAX).1, 0);
    assert_eq!(fit(&clips[1..], 2, &path, usize::MAX).1, steps);
    assert_eq!(fit(&clips[1..], 4, &path, usize::MAX).1, 2 * steps);
}

#[test]
fn another_file_under_the_checkpoints_name_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes");
    std::fs::write(&path, "mine").unwrap();
    fit(&labelled_clips(&drive(), 0..5), 1, &path, usize::MAX).0.unwrap();
    remove_checkpoint(&path).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "mine");
}

#[test]
fn a_denoiser_resumes_to_the_same_weights() {
    let (folder, clips) = (tempfile::tempdir().unwrap(), labelled_clips(&drive(), 0..3));
    let training = Training { size: Size { blocks: 1, channels: 64, causal: true }, epochs: 4, ..Training::default() };
    let fit = |name: &str, limit| {
        let (steps, listener) = stopping(limit);
        let builder = Denoiser::builder().training(training).checkpoint(folder.path().join(name)).on_event(listener);
        let denoised =
            builder.fit_by_activity(&clips).map(|denoiser| denoiser.apply(&sound(&fan(), 1.0, 0), RATE).unwrap());
        (denoised.ok(), *steps.lock().unwrap())
    };
    let (whole, steps) = fit("whole", usize::MAX);
    assert!(whole.is_some() && fit("cut", steps - 1).0.is_none());
    let (resumed, remaining) = fit("cut", usize::MAX);
    assert!(resumed == whole && remaining < steps);
}
