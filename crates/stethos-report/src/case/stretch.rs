//! Reading again the part of a clip that is shown.

use std::ops::Range;
use std::path::Path;

use stethos::audio::{Audio, Reader};
use stethos::{Channel, Clip, Detector, FrontEnd, Spectrogram, WindowScore};

use crate::judged::{Judged, seconds_of};
use crate::limits::{PLAYER_RATE, PLAYER_SAMPLES};
use crate::{Error, Result};

pub(super) struct Stretch<'a> {
    pub(super) clip: Judged<'a>,
    pub(super) window: &'a WindowScore,
    pub(super) seconds: Range<f64>,
    /// Whether the clip holds more than this.
    pub(super) is_part: bool,
    /// As the model hears it, which is after its denoiser.
    pub(super) log_mel: Spectrogram,
    /// As it was recorded. Only an audio file has it.
    pub(super) sound: Option<Sound>,
    /// A clip that holds the stretch, and the frames of it that do.
    source: (Clip, Range<usize>),
}

pub(super) struct Sound {
    pub(super) samples: Vec<f32>,
    pub(super) rate: u32,
}

impl<'a> Stretch<'a> {
    /// Reads a window, or as much of it around the time `focus` as a player may hold.
    pub(super) fn read(
        detector: &Detector,
        clip: Judged<'a>,
        window: &'a WindowScore,
        focus: Option<f64>,
    ) -> Result<Self> {
        let front_end = detector.front_end();
        let settings = front_end.settings();
        let rate = settings.sample_rate.min(PLAYER_RATE);
        let seconds = narrowed(seconds_of(window), focus, PLAYER_SAMPLES as f64 / f64::from(rate));
        let shortened = || Error::Shortened(clip.name());

        let frames = indices(&seconds, settings.frame_seconds().recip());
        let (source, frames, sound) = match clip.clip.path().filter(|path| holds_sound(path)) {
            Some(path) => {
                let samples = read_samples(path, front_end, &seconds)?.ok_or_else(shortened)?;
                let audio = Audio::mono(samples, settings.sample_rate)?;
                let sound = Sound { samples: audio.to_mono(Channel::Index(0), rate)?, rate };
                let source = clip.clip.section().into_iter().fold(Clip::from(audio), Clip::with_section);
                (source, 0..frames.len(), Some(sound))
            }
            None => (clip.clip.clone(), frames, None),
        };
        let (whole, _) = front_end.log_mel(&source)?;
        let frames = frames.start..frames.end.min(whole.frames());
        if frames.is_empty() {
            return Err(shortened());
        }
        let is_part = clip.is_long() || seconds != seconds_of(window);
        Ok(Self {
            clip,
            window,
            seconds,
            is_part,
            log_mel: whole.slice(frames.clone()),
            sound,
            source: (source, frames),
        })
    }

    pub(super) fn activity_probabilities(&self, detector: &Detector) -> Result<Vec<f32>> {
        let (clip, frames) = &self.source;
        Ok(detector.activity_probabilities(clip)?.into_iter().skip(frames.start).take(frames.len()).collect())
    }

    /// Each band's mean, in dB.
    pub(super) fn mean_levels(&self) -> Vec<f64> {
        let sum = |band: usize| self.log_mel.iter_frames().map(|frame| f64::from(frame[band])).sum::<f64>();
        (0..self.log_mel.bands()).map(|band| sum(band) / self.log_mel.frames() as f64).collect()
    }
}

fn holds_sound(path: &Path) -> bool {
    path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("npy"))
}

fn narrowed(seconds: Range<f64>, focus: Option<f64>, longest: f64) -> Range<f64> {
    let start = focus.map_or(seconds.start, |time| time - longest / 2.0).min(seconds.end - longest).max(seconds.start);
    start..seconds.end.min(start + longest)
}

fn indices(seconds: &Range<f64>, per_second: f64) -> Range<usize> {
    (seconds.start * per_second).round() as usize..(seconds.end * per_second).round() as usize
}

/// Holds no more of the file than was asked for. `None` if the file ends too early.
fn read_samples(path: &Path, front_end: &FrontEnd, seconds: &Range<f64>) -> Result<Option<Vec<f32>>> {
    let rate = front_end.settings().sample_rate;
    let wanted = indices(seconds, f64::from(rate));
    let mut reader = Reader::open(path, front_end.channel(), Some(rate))?;
    let (mut samples, mut passed) = (Vec::with_capacity(wanted.len()), 0);
    while passed < wanted.end {
        let Some(piece) = reader.next_piece()? else { return Ok(None) };
        samples.extend(piece.iter().take(wanted.end - passed).skip(wanted.start.saturating_sub(passed)));
        passed += piece.len();
    }
    Ok(Some(samples))
}
