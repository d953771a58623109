//! One clip in detail, beside a healthy one.

mod healthy;
mod media;
mod stretch;

use std::ops::Range;

use stethos::features::LogMel;
use stethos::{Change, Detector, Reason};

use self::media::Palette;
use self::stretch::Stretch;
use crate::judged::Judged;
use crate::plot::{Axis, Plot};
use crate::{Report, Result, text};

/// How much of a spectrogram is marked on either side of a burst.
const BURST_SECONDS: f64 = 0.3;

pub(crate) struct Case<'a> {
    pub(crate) clip: Judged<'a>,
    /// The clip, then the healthy one if there is any.
    pub(crate) panels: Vec<Panel>,
    pub(crate) spectrum: Plot,
    pub(crate) activity: Option<Plot>,
}

/// One stretch of sound, to see and to hear.
pub(crate) struct Panel {
    pub(crate) name: String,
    /// Where it lies, unless it is the whole clip.
    pub(crate) span: Option<String>,
    pub(crate) score: String,
    pub(crate) is_above_threshold: bool,
    pub(crate) spectrogram: Plot,
    pub(crate) sound: Option<String>,
}

impl<'a> Case<'a> {
    pub(crate) fn new(report: &Report<'a>, clip: Judged<'a>) -> Result<Self> {
        let (detector, reason) = (report.detector, clip.verdict.reason);
        let own = clip.deciding_window().map(|window| (clip, window, reason.map(|reason| reason.time)));
        let healthy = healthy::choose(report, clip).map(|(clip, window)| (clip, window, None));
        let stretches =
            own.into_iter().chain(healthy).map(|(clip, window, at)| Stretch::read(detector, clip, window, at));
        let stretches = stretches.collect::<Result<Vec<_>>>()?;

        // One palette and one gain, so that what looks or sounds louder is louder.
        let palette = Palette::fitting(stretches.iter().map(|stretch| &stretch.log_mel));
        let gain = media::gain(stretches.iter().filter_map(|stretch| stretch.sound.as_ref()));
        let bands = LogMel::new(detector.front_end().settings())?;
        let frequency = Axis::frequency(bands.band_edges_hz().array_windows().map(|&[a, b]| a.midpoint(b)).collect());

        let panel = |(index, stretch): (usize, &Stretch)| {
            let (name, seconds) = (stretch.clip.name(), &stretch.seconds);
            let plot = Plot::new(
                format!("Spectrogram of {name}"),
                "spectrogram",
                Axis::time(seconds.clone()),
                frequency.clone(),
            )
            .picture(media::picture(&stretch.log_mel, &palette)?);
            let spectrogram = match index {
                0 => {
                    plot.region("changed", "The largest change", reason.map(|reason| changed_region(&reason, seconds)))
                }
                _ => {
                    plot.region("same", "The same frequencies", reason.map(|reason| [seconds.clone(), hertz(&reason)]))
                }
            };
            Ok(Panel {
                name,
                span: stretch.is_part.then(|| text::span(seconds)),
                score: text::number(stretch.window.score.value),
                is_above_threshold: stretch.window.anomalous,
                spectrogram,
                sound: stretch.sound.as_ref().map(|sound| media::player(sound, gain)).transpose()?,
            })
        };
        let with_activity = stretches.first().filter(|_| detector.detects_activity());
        Ok(Self {
            clip,
            panels: stretches.iter().enumerate().map(panel).collect::<Result<_>>()?,
            spectrum: spectrum(&stretches, &bands, frequency, reason),
            activity: with_activity.map(|stretch| activity(detector, stretch)).transpose()?,
        })
    }
}

fn hertz(reason: &Reason) -> Range<f64> {
    reason.low_hz..reason.high_hz
}

fn changed_region(reason: &Reason, shown: &Range<f64>) -> [Range<f64>; 2] {
    let seconds = match reason.change {
        Change::Steady => shown.clone(),
        Change::Impulsive => reason.time - BURST_SECONDS..reason.time + BURST_SECONDS,
    };
    [seconds, hertz(reason)]
}

/// Each band's mean level. A few decibels show here that a spectrogram's colours hide.
fn spectrum(stretches: &[Stretch], bands: &LogMel, frequency: Axis, reason: Option<Reason>) -> Plot {
    let levels: Vec<_> = stretches.iter().map(Stretch::mean_levels).collect();
    let curve = |index| {
        let centres = bands.band_edges_hz().iter().skip(1).copied();
        centres.zip(levels.get(index).into_iter().flat_map(|levels: &Vec<f64>| levels.iter().copied()))
    };
    let level = Axis::fitting("Mean level (dB)", levels.iter().flatten().copied());
    Plot::new("The mean level at each frequency", "spectrum", frequency, level)
        .columns("shade", "The largest change", reason.as_ref().map(hertz))
        .line("curve", "Healthy", curve(1))
        .line("suspect", "This clip", curve(0))
}

/// When the model hears the machine run, against when the log says that it ran.
fn activity(detector: &Detector, stretch: &Stretch) -> Result<Plot> {
    let (shown, step) = (&stretch.seconds, detector.front_end().settings().frame_seconds());
    let times = (0..).map(|frame| shown.start + f64::from(frame) * step);
    let heard = times.zip(stretch.activity_probabilities(detector)?.into_iter().map(f64::from));
    let logged = stretch.clip.clip.activity().into_iter().flat_map(|activity| activity.spans());
    let logged = logged.filter(|span| span.start < shown.end && shown.start < span.end).cloned();
    Ok(Plot::new("When the machine ran", "activity", Axis::time(shown.clone()), Axis::share("Chance that it runs"))
        .columns("logged", "Running, by the log", logged)
        .line("curve", "As the model hears it", heard))
}
