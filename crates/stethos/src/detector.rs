use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::excerpt::Cutter;
use crate::lasting::Lasting;
use crate::method::Erased;
use crate::{
    AnyMethod, Clip, DetectorBuilder, Device, Error, Event, Excerpt, FrontEnd, Labels, Needs, Result, Stage,
    ThresholdRule, Verdict, WindowScore,
};

/// Windows of a long clip start this many to a window's length.
const OVERLAP: usize = 4;

/// A model of one healthy machine, with its threshold. Threads may share it.
///
/// Its work runs on the current rayon pool; call it within `ThreadPool::install` to choose another.
#[derive(Debug)]
pub struct Detector {
    pub(crate) front_end: FrontEnd,
    pub(crate) method: AnyMethod,
    pub(crate) window: usize,
    pub(crate) seed: u64,
    pub(crate) device: Device,
    pub(crate) models: BTreeMap<Scope, Calibrated>,
}

/// The clips that one of a detector's models is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scope {
    /// Their section, if there is a model for each.
    pub section: Option<String>,
    /// Whether it is the model for clips with on/off labels, of a method that can do without them.
    pub running_only: bool,
}

#[derive(Debug)]
pub(crate) struct Calibrated {
    pub(crate) model: Erased,
    pub(crate) calibration: Calibration,
    /// The scores of healthy clips that the model had not seen, in rising order.
    pub(crate) held_out: Vec<f64>,
}

/// How a model's threshold was set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// Scores above this are anomalous.
    pub threshold: f64,
    /// The rule that set it.
    pub rule: ThresholdRule,
    /// The false-alarm rate that was asked for.
    pub false_alarm_rate: f64,
    /// The rate that holds whatever the scores' distribution. It is above the one asked for when
    /// there were too few clips, and the threshold is then an estimate. The gamma rule promises none.
    pub promised_rate: Option<f64>,
    /// The clips or windows that the model learned from.
    pub trained_on: usize,
    /// The clips or windows whose scores set the threshold.
    pub calibrated_on: usize,
}

impl Detector {
    /// Starts the settings for a new detector.
    pub fn builder() -> DetectorBuilder {
        DetectorBuilder::default()
    }

    /// Judges a clip. The verdict depends on nothing but the model and the clip.
    pub fn score(&self, clip: &Clip) -> Result<Verdict> {
        self.judge(clip, || Ok(())).map_err(|error| clip.blame(error))
    }

    /// [`Detector::score`] for each clip, in parallel.
    pub fn score_all(&self, clips: &[Clip]) -> Vec<Result<Verdict>> {
        clips.par_iter().with_max_len(1).map(|clip| self.score(clip)).collect()
    }

    /// Like [`Detector::score_all`], but it reports progress after each window. If `on_event` stops it,
    /// the result is [`Error::Cancelled`].
    pub fn score_all_with(
        &self,
        clips: &[Clip],
        on_event: impl Fn(Event) -> ControlFlow<()> + Sync,
    ) -> Result<Vec<Result<Verdict>>> {
        let (done, total) = (AtomicU64::new(0), clips.len() as u64);
        let report = |done| match on_event(Event::Progress { stage: Stage::Scoring, done, total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        };
        let score = |clip| match self.judge(clip, || report(done.load(Relaxed))) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            verdict => report(done.fetch_add(1, Relaxed) + 1).map(|()| verdict.map_err(|error| clip.blame(error))),
        };
        clips.par_iter().with_max_len(1).map(score).collect()
    }

    /// The method's name.
    pub fn method(&self) -> String {
        self.method.name()
    }

    /// What the detector must be told about a clip. Labels are optional only if it was fitted with some.
    pub fn needs(&self) -> Needs {
        let mut needs = self.method.needs();
        needs.sections |= self.is_per_section();
        if needs.activity == Labels::Optional && self.models.keys().all(|scope| !scope.running_only) {
            needs.activity = Labels::Unused;
        }
        needs
    }

    /// How the model listens.
    pub fn front_end(&self) -> &FrontEnd {
        &self.front_end
    }

    /// Listens to another channel from now on, as when the microphone has moved to another input.
    #[must_use]
    pub fn with_channel(mut self, channel: crate::Channel) -> Self {
        self.front_end.channel = channel;
        self
    }

    /// The length of the windows in which a long clip is scored.
    pub fn window_seconds(&self) -> f64 {
        (self.window - 1) as f64 * self.front_end.settings().frame_seconds()
    }

    /// The seed that it was fitted with.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Each model's threshold. Most detectors have one model.
    pub fn calibrations(&self) -> impl Iterator<Item = (&Scope, &Calibration)> {
        self.models.iter().map(|(scope, model)| (scope, &model.calibration))
    }

    fn judge(&self, clip: &Clip, go_on: impl Fn() -> Result<()> + Sync) -> Result<Verdict> {
        if self.needs().activity == Labels::FitAndScore && clip.activity().is_none() {
            return Err(Error::MissingActivity { method: self.method() });
        }
        let (scope, model) = self.model_for(clip)?;
        let cutter = self.cutter(self.hop()).running_only(scope.running_only);
        let (mut windows, reading) =
            cutter.map(clip, |excerpt| go_on().and_then(|()| self.score_excerpt(model, excerpt)))?;
        let frame_seconds = self.front_end.settings().frame_seconds();
        if let Some(last) = windows.last_mut().filter(|last| last.end + frame_seconds >= reading.seconds) {
            last.end = reading.seconds;
        }
        let lasting = self.lasting();
        let WindowScore { score, anomalous, p_value, reason, .. } =
            lasting.deciding(&windows, &reading.silences).ok_or(Error::NoSignal)?.clone();
        Ok(Verdict {
            score: score.value,
            threshold: model.calibration.threshold,
            anomalous,
            p_value,
            reason,
            parts: score.parts,
            judged_below_hz: score.judged_below_hz,
            stretches: if anomalous { lasting.stretches(&windows, &reading.silences) } else { Vec::new() },
            windows,
            silent_seconds: reading
                .silences
                .len()
                .checked_sub(1)
                .map_or(0.0, |more| (self.window + more * cutter.hop) as f64 * frame_seconds),
            warnings: reading.warnings,
        })
    }

    fn score_excerpt(&self, model: &Calibrated, excerpt: Excerpt) -> Result<WindowScore> {
        let (seconds, (score, reason)) = (excerpt.seconds(), self.method.judge(&model.model, &Arc::new(excerpt))?);
        Ok(WindowScore {
            start: seconds.start,
            end: seconds.end,
            anomalous: score.value > model.calibration.threshold,
            p_value: (!model.held_out.is_empty()).then(|| stethos_outliers::p_value(&model.held_out, score.value)),
            reason,
            score,
        })
    }

    /// The frames from one scored window to the next.
    pub(crate) fn hop(&self) -> usize {
        self.window.div_ceil(OVERLAP)
    }

    pub(crate) fn lasting(&self) -> Lasting {
        let seconds = |frames: usize| frames as f64 * self.front_end.settings().frame_seconds();
        Lasting { window: seconds(self.window), hop: seconds(self.hop()) }
    }

    pub(crate) fn cutter(&self, hop: usize) -> Cutter<'_> {
        Cutter { front_end: &self.front_end, needs: self.needs(), window: self.window, hop }
    }

    pub(crate) fn is_per_section(&self) -> bool {
        self.models.keys().any(|scope| scope.section.is_some())
    }

    pub(crate) fn model_for(&self, clip: &Clip) -> Result<(&Scope, &Calibrated)> {
        let section = self.is_per_section().then(|| clip.section().ok_or(Error::MissingSection)).transpose()?;
        let model = |running_only| self.models.get_key_value(&Scope { section: section.clone(), running_only });
        clip.activity().and_then(|_| model(true)).or_else(|| model(false)).ok_or_else(|| Error::UnknownSection {
            section: section.clone().unwrap_or_default(),
            known: self
                .models
                .keys()
                .filter(|scope| !scope.running_only)
                .filter_map(|scope| scope.section.clone())
                .collect(),
        })
    }
}
