//! Telling when the machine ran.

use stethos_audio::Warning;

use crate::front_end::Reading;
use crate::{Activity, Clip, Detector, Error, Result};

impl Detector {
    /// Whether [`Detector::activity`] can work.
    pub fn detects_activity(&self) -> bool {
        self.models.values().all(|calibrated| self.method.activity(&calibrated.model).is_some())
    }

    /// When the machine ran, for a method that detects activity.
    pub fn activity(&self, clip: &Clip) -> Result<Activity> {
        Ok(self.activity_with_warnings(clip)?.0)
    }

    /// [`Detector::activity`], and the faults of the clip's file that did not stop the reading.
    pub fn activity_with_warnings(&self, clip: &Clip) -> Result<(Activity, Vec<Warning>)> {
        let (chances, reading) = self.detect(clip).map_err(|error| clip.blame(error))?;
        let active: Vec<bool> = chances.iter().map(|&chance| chance > 0.5).collect();
        Ok((
            Activity::from_frames(&active, self.front_end.settings().frame_seconds(), reading.seconds),
            reading.warnings,
        ))
    }

    /// For each frame of the log-mel, the probability that the machine ran.
    pub fn activity_probabilities(&self, clip: &Clip) -> Result<Vec<f32>> {
        Ok(self.detect(clip).map_err(|error| clip.blame(error))?.0)
    }

    /// Each frame's probability.
    fn detect(&self, clip: &Clip) -> Result<(Vec<f32>, Reading)> {
        let detector = self.method.activity(&self.model_for(clip)?.1.model);
        let detector = detector.ok_or_else(|| Error::NoActivityDetector { method: self.method() })?;
        // Windows overlap by what the network sees at once, and each gives up half of that overlap.
        let context = 2 * self.needs().frames.min(self.window / 4);
        let (mut chances, mut has_signal) = (Vec::new(), false);
        let reading = self.cutter(self.window - context.max(1)).cut(clip, |excerpt| {
            has_signal |= excerpt.check_signal().is_ok();
            let found = detector.probabilities_in(&excerpt)?;
            let kept = chances.len().saturating_sub(context / 2).max(excerpt.first_frame);
            chances.truncate(kept);
            chances.extend(found.iter().skip(kept - excerpt.first_frame));
            Ok(())
        })?;
        // A dead microphone must not pass for a machine at rest.
        if has_signal { Ok((chances, reading)) } else { Err(Error::NoSignal) }
    }
}
