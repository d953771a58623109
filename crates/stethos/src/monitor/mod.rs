//! Watching a stream of samples.

mod alarm;
mod event;
mod frames;
mod signal;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

pub use event::{Heard, Observation};

use self::alarm::Alarm;
use self::frames::FrameStream;
use self::signal::{BLOCKS_PER_SECOND, SignalCheck};
use crate::detector::Calibrated;
use crate::{Clip, Detector, Error, Excerpt, Labels, Result, Scorer, Spectrogram};

/// The activity detector errs on a few frames even when the machine is off.
const STRAY_FRAMES_ONE_IN: usize = 50;

/// Listens to a machine as it runs, and says when a fault begins and ends.
///
/// Windows are those of [`Detector::score`] on a long clip, with the same scores. What is heard does
/// not depend on how the samples are cut into pieces. With the default method, nothing is allocated
/// between alarms.
///
/// ```
/// use stethos::{Clip, Detector, Heard, Monitor};
/// use stethos_sim::{Fault, Kind, Machine};
///
/// let fan = Machine::new(Kind::Steady, 0).with_severity(4.0);
/// let record = |seconds, fault| fan.record_in_factory(seconds, fault, 0).samples;
/// let detector = Detector::builder().fit([Clip::from_samples(record(300.0, None), 16_000)?])?;
///
/// let (mut monitor, mut alarms) = (Monitor::new(&detector, 16_000, None)?, Vec::new());
/// for piece in record(60.0, Some(Fault::Bearing)).chunks(480) {
///     monitor.push(piece, |heard| {
///         if let Heard::Alarm { reason, .. } = heard.event {
///             alarms.push((heard.time, reason));
///         }
///     })?;
/// }
/// assert!(alarms.len() == 1 && alarms[0].0 < 30.0);
/// # Ok::<(), stethos::Error>(())
/// ```
pub struct Monitor<'a> {
    detector: &'a Detector,
    model: &'a Calibrated,
    /// Never locked: it only makes the monitor `Sync`.
    scorer: Mutex<Scorer<'a>>,
    /// Stands for the stream, and names its section.
    clip: Clip,
    rate: u32,
    signal: SignalCheck,
    stream: FrameStream,
    alarm: Alarm,
    /// Samples are taken in blocks of a fixed length, and these are waiting for the rest of theirs.
    block: Vec<f32>,
    samples_taken: u64,
    /// When the present unbroken stretch of sound began.
    stretch_start: f64,
    /// The frames from the start of the next window on, and that frame's number in the stretch.
    frames: Vec<f32>,
    first_frame: usize,
    /// The last window, whose memory the next one takes over.
    excerpt: Option<Arc<Excerpt>>,
    /// Windows that start before this time hold samples that cannot be trusted.
    trusted_from: f64,
    state: Option<Heard>,
}

impl<'a> Monitor<'a> {
    /// Starts to listen to one channel at `sample_rate` Hz. `section` is for a model that needs one.
    ///
    /// A method that needs on/off labels to score is refused.
    pub fn new(detector: &'a Detector, sample_rate: u32, section: Option<&str>) -> Result<Self> {
        if detector.needs().activity == Labels::FitAndScore {
            return Err(Error::CannotMonitor { method: detector.method() });
        }
        let settings = detector.front_end.settings();
        let clip =
            section.into_iter().fold(Clip::from(Spectrogram::new(Vec::new(), settings.bands)?), Clip::with_section);
        if detector.needs().sections && section.is_none() {
            return Err(Error::MissingSection);
        }
        let (_, model) = detector.model_for(&clip)?;
        Ok(Self {
            detector,
            model,
            scorer: detector.method.scorer(&model.model).into(),
            clip,
            rate: sample_rate,
            signal: SignalCheck::default(),
            stream: FrameStream::new(&detector.front_end, sample_rate)?,
            alarm: Alarm::new(detector.lasting().run(), model.calibration.threshold, &model.held_out),
            block: Vec::with_capacity(sample_rate as usize / BLOCKS_PER_SECOND),
            samples_taken: 0,
            stretch_start: 0.0,
            frames: Vec::with_capacity(2 * detector.window * settings.bands),
            first_frame: 0,
            excerpt: None,
            trusted_from: 0.0,
            state: None,
        })
    }

    /// Takes any number of samples, and reports what they complete.
    pub fn push(&mut self, mut samples: &[f32], mut report: impl FnMut(Observation)) -> Result<()> {
        if !samples.iter().fold(true, |finite, sample| finite & sample.is_finite()) {
            return Err(stethos_features::Error::NonFiniteSample.into());
        }
        let length = self.rate as usize / BLOCKS_PER_SECOND;
        while !samples.is_empty() {
            let (taken, rest) = samples.split_at(samples.len().min(length - self.block.len()));
            self.block.extend_from_slice(taken);
            (samples, self.samples_taken) = (rest, self.samples_taken + taken.len() as u64);
            if self.block.len() == length {
                if let Some(fault) = self.signal.fault(&self.block) {
                    self.trusted_from = self.seconds();
                    self.enter(fault, self.seconds(), &mut report);
                }
                self.advance(false, &mut report)?;
            }
        }
        Ok(())
    }

    /// Says that samples were lost here. No window will span the break.
    pub fn gap(&mut self, report: impl FnMut(Observation)) -> Result<()> {
        self.interrupt(Heard::Gap, report)
    }

    /// Says that the source has stopped delivering. It may go on later.
    pub fn source_lost(&mut self, report: impl FnMut(Observation)) -> Result<()> {
        self.interrupt(Heard::SourceLost, report)
    }

    /// Ends the sound, and scores a last window that its end completes.
    pub fn finish(&mut self, mut report: impl FnMut(Observation)) -> Result<()> {
        self.advance(true, &mut report)?;
        self.frames.clear();
        // Frames are counted anew, so what is known of the old ones must go.
        self.excerpt = None;
        (self.stretch_start, self.first_frame) = (self.seconds(), 0);
        Ok(())
    }

    /// The sound taken so far.
    pub fn seconds(&self) -> f64 {
        self.samples_taken as f64 / f64::from(self.rate)
    }

    fn interrupt(&mut self, state: Heard, mut report: impl FnMut(Observation)) -> Result<()> {
        self.finish(&mut report)?;
        self.enter(state, self.seconds(), &mut report);
        Ok(())
    }

    fn enter(&mut self, state: Heard, time: f64, report: &mut impl FnMut(Observation)) {
        if self.state.replace(state) != Some(state) {
            report(Observation { event: state, time });
        }
    }

    /// Turns the block into frames, and judges each window that they complete.
    fn advance(&mut self, ends: bool, report: &mut impl FnMut(Observation)) -> Result<()> {
        let pushed = self.stream.push(&self.block, ends, &mut self.frames);
        self.block.clear();
        pushed?;
        let (settings, hop) = (self.detector.front_end.settings(), self.detector.hop());
        while let Some(window) = self.frames.get(..self.detector.window * settings.bands) {
            match self.excerpt.as_mut().and_then(Arc::get_mut) {
                Some(excerpt) => excerpt.refill(self.first_frame, window)?,
                None => {
                    let mut excerpt =
                        self.detector.cutter(hop).excerpt(&self.clip, self.first_frame, window.to_vec())?;
                    excerpt.overlap = Some(Arc::default());
                    self.excerpt = Some(excerpt.into());
                }
            }
            self.frames.drain(..hop * settings.bands);
            self.first_frame += hop;
            self.excerpt.clone().iter().try_for_each(|excerpt| self.judge(excerpt, report))?;
        }
        Ok(())
    }

    fn judge(&mut self, excerpt: &Arc<Excerpt>, report: &mut impl FnMut(Observation)) -> Result<()> {
        let (method, model, seconds) = (&self.detector.method, &self.model.model, excerpt.seconds());
        let time = self.stretch_start + seconds.end;
        if self.stretch_start + seconds.start < self.trusted_from {
            return Ok(());
        }
        let chances = method.activity(model).map(|detector| detector.probabilities_in(excerpt)).transpose()?;
        let is_off = chances.is_some_and(|chances| {
            chances.iter().filter(|&&chance| chance > 0.5).count() * STRAY_FRAMES_ONE_IN < chances.len()
        });
        if let Some(state) =
            excerpt.check_signal().map_or(Some(Heard::NoSignal), |()| is_off.then_some(Heard::MachineOff))
        {
            self.enter(state, time, report);
            return Ok(());
        }
        self.state = None;
        let scorer = self.scorer.get_mut().unwrap_or_else(PoisonError::into_inner);
        let (score, threshold) = (scorer(excerpt)?.value, self.model.calibration.threshold);
        let changed = self.alarm.changes(score);
        let mut report = |event| report(Observation { event, time });
        report(Heard::Window { score, threshold, anomalous: score > threshold, in_alarm: self.alarm.stands });
        if changed && self.alarm.stands {
            let reason = method.judge(model, excerpt)?.1;
            let reason = reason.map(|reason| crate::Reason { time: self.stretch_start + reason.time, ..reason });
            report(Heard::Alarm { score, threshold, reason });
        } else if changed {
            report(Heard::Clear);
        }
        Ok(())
    }
}

impl fmt::Debug for Monitor<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Monitor")
            .field("seconds", &self.seconds())
            .field("alarm", &self.alarm)
            .finish_non_exhaustive()
    }
}
