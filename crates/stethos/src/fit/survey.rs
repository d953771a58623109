//! A look at the training clips' headers, to choose the sample rate and the window.

use rayon::prelude::*;
use stethos_audio::Reader;
use stethos_features::{MelSettings, Spectrogram};

use crate::clip::Source;
use crate::{Channel, Clip};

const LONGEST_WINDOW_SECONDS: f64 = 10.0;

enum Extent {
    Sound { seconds: f64, rate: u32 },
    Frames(usize),
}

/// The log-mel's settings, and the window in frames: the median clip, but at most ten seconds.
///
/// Clips that cannot be opened are passed over here; reading them reports why.
pub(crate) fn survey(clips: &[Clip], sample_rate: Option<u32>, bands: Option<usize>) -> (MelSettings, usize) {
    let extents: Vec<Extent> = clips.par_iter().filter_map(extent).collect();
    let rates = extents.iter().filter_map(|extent| match extent {
        Extent::Sound { rate, .. } => Some(*rate),
        Extent::Frames(_) => None,
    });
    let usual = MelSettings::default().sample_rate;
    let settings =
        MelSettings::for_rate(sample_rate.unwrap_or_else(|| median(rates).map_or(usual, |rate| rate.min(usual))));
    let settings = MelSettings { bands: bands.unwrap_or(settings.bands), ..settings };

    let frames_in = |seconds: f64| settings.frame_count((seconds * f64::from(settings.sample_rate)).round() as usize);
    let lengths = extents.iter().map(|extent| match *extent {
        Extent::Sound { seconds, .. } => frames_in(seconds.min(LONGEST_WINDOW_SECONDS)),
        Extent::Frames(frames) => frames,
    });
    (settings, median(lengths).unwrap_or(usize::MAX).min(frames_in(LONGEST_WINDOW_SECONDS)))
}

fn median<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    let middle = values.len() / 2;
    values.into_iter().nth(middle)
}

fn extent(clip: &Clip) -> Option<Extent> {
    Some(match &clip.source {
        Source::Sound(audio) => Extent::Sound { seconds: audio.seconds(), rate: audio.rate() },
        Source::LogMel(log_mel) => Extent::Frames(log_mel.frames()),
        Source::LogMelFile(path) => Extent::Frames(Spectrogram::read_npy(path).ok()?.frames()),
        Source::SoundFile(path) => {
            let mut reader = Reader::open(path, Channel::Mean, None).ok()?;
            let seconds = reader.seconds_hint().or_else(|| measure(&mut reader))?;
            Extent::Sound { seconds, rate: reader.rate() }
        }
    })
}

/// The length of a file whose header gives none, as far as it matters for the window.
fn measure(reader: &mut Reader) -> Option<f64> {
    let (rate, mut seconds) = (f64::from(reader.rate()), 0.0);
    while seconds < LONGEST_WINDOW_SECONDS
        && let Some(samples) = reader.next_piece().ok()?
    {
        seconds += samples.len() as f64 / rate;
    }
    Some(seconds)
}
