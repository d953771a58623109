//! The extra classes of Zhang et al.: the mean of two clips from different sections.

use std::collections::BTreeMap;

use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use crate::clip::Source;
use crate::{Event, Excerpt, FrontEnd, Result, Spectrogram, Stage, Training};

/// Pairs grow as the square of the sections, and each adds as many clips as a section has. All
/// pairs of up to four sections are used; beyond that, as many pairs as there are sections.
const ALWAYS_ALLOWED_PAIRS: usize = 6;
/// Mixtures made at a time. Their waveforms are read again, since all would not fit in memory.
const CHUNK: usize = 64;

/// The clips of one new class for each pair of sections.
pub(super) fn mix_sections(sections: &[Vec<&Excerpt>], training: &Training) -> Result<Vec<Vec<Spectrogram>>> {
    let mut random = training.random("mixed sections");
    let mut pairs: Vec<_> = (0..sections.len()).flat_map(|a| (a + 1..sections.len()).map(move |b| (a, b))).collect();
    pairs.shuffle(&mut random);
    pairs.truncate(sections.len().max(ALWAYS_ALLOWED_PAIRS));
    pairs.sort_unstable();
    let size = sections.iter().map(Vec::len).sum::<usize>().div_ceil(sections.len());

    let mut classes = Vec::new();
    for &(a, b) in &pairs {
        let mut draw = || Some([*sections[a].choose(&mut random)?, *sections[b].choose(&mut random)?]);
        let draws: Vec<[&Excerpt; 2]> = (0..size).filter_map(|_| draw()).collect();
        let mut class = Vec::with_capacity(size);
        for chunk in draws.chunks(CHUNK) {
            class.extend(mix_all(chunk, &training.front_end)?);
            let (done, total) = ((classes.len() * size + class.len()) as u64, (pairs.len() * size) as u64);
            training.report(Event::Progress { stage: Stage::Mixing, done, total })?;
        }
        classes.push(class);
    }
    Ok(classes)
}

fn mix_all(pairs: &[[&Excerpt; 2]], front_end: &FrontEnd) -> Result<Vec<Spectrogram>> {
    let waveforms = waveforms(pairs.as_flattened(), front_end)?;
    let mix = |([a, b], waveforms): (&[&Excerpt; 2], &[Option<Vec<f32>>])| match waveforms {
        [Some(a), Some(b)] => {
            front_end.plan().compute(&a.iter().zip(b).map(|(a, b)| 0.5 * (a + b)).collect::<Vec<_>>())
        }
        _ => mix_powers(a.log_mel(), b.log_mel()),
    };
    Ok(pairs.par_iter().zip(waveforms.par_chunks(2)).map(mix).collect::<Result<_, _>>()?)
}

/// Unrelated sounds add as powers, and halving each waveform takes a quarter of its power.
fn mix_powers(a: &Spectrogram, b: &Spectrogram) -> stethos_features::Result<Spectrogram> {
    let level = |(&a, &b): (&f32, &f32)| a.max(b) + 10.0 * (0.25 * (1.0 + 10f32.powf(-0.1 * (a - b).abs()))).log10();
    Spectrogram::new(a.values().iter().zip(b.values()).map(level).collect(), a.bands())
}

/// The samples under each excerpt, or `None` for one that came as a log-mel. Each clip is read once.
fn waveforms(excerpts: &[&Excerpt], front_end: &FrontEnd) -> Result<Vec<Option<Vec<f32>>>> {
    let mut waveforms = vec![None; excerpts.len()];
    let mut by_clip: BTreeMap<usize, Vec<(&Excerpt, &mut Vec<f32>)>> = BTreeMap::new();
    for (excerpt, waveform) in excerpts.iter().zip(&mut waveforms) {
        let address = match &excerpt.clip.source {
            Source::SoundFile(path) => std::sync::Arc::as_ptr(path).addr(),
            Source::Sound(audio) => std::sync::Arc::as_ptr(audio).addr(),
            Source::LogMel(_) | Source::LogMelFile(_) => continue,
        };
        by_clip.entry(address).or_default().push((excerpt, waveform.insert(Vec::new())));
    }
    let hop = front_end.settings().hop;
    by_clip.into_par_iter().try_for_each(|(_, mut wanted)| {
        let (clip, mut position) = (&wanted[0].0.clip, 0);
        let collect = |samples: &[f32]| {
            for (excerpt, waveform) in &mut wanted {
                let start = excerpt.first_frame * hop;
                let within = |sample: usize| sample.saturating_sub(position).min(samples.len());
                waveform
                    .extend_from_slice(&samples[within(start)..within(start + excerpt.log_mel().frames() * hop - 1)]);
            }
            position += samples.len();
            Ok(())
        };
        front_end.samples(clip, collect).map(drop).map_err(|error| clip.blame(error))
    })?;
    Ok(waveforms)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use stethos_features::MelSettings;

    use super::*;
    use crate::excerpt::Cutter;
    use crate::{Channel, Clip, Needs};

    /// The second window of a tone that starts with it.
    fn tone(front_end: &FrontEnd, amplitude: f32) -> Excerpt {
        let sample = |n: u32| {
            if n < 32 * 512 { 0.0 } else { amplitude * (f64::from(n) * std::f64::consts::TAU / 16.0).sin() as f32 }
        };
        let clip = Clip::from_samples((0..64_000).map(sample).collect::<Vec<_>>(), 16_000).unwrap();
        Cutter { front_end, needs: Needs::default(), window: 32, hop: 32 }
            .map(&clip, Ok)
            .unwrap()
            .0
            .into_iter()
            .find(|e| e.first_frame == 32)
            .unwrap()
    }

    #[test]
    fn sound_mixes_as_waveforms_and_log_mels_as_powers() {
        let front_end = FrontEnd::new(MelSettings::default(), Channel::default()).unwrap();
        let (a, b) = (tone(&front_end, 1.5), tone(&front_end, -0.5));
        // In librosa, a 1 kHz tone of amplitude 0.5 has this level in band 42.
        let (mixed, librosa) = (&mix_all(&[[&a, &b]], &front_end).unwrap()[0], 28.0316);
        assert_eq!(mixed.frames(), 32);
        assert_abs_diff_eq!(mixed.frame(1)[42], librosa, epsilon = 1e-3);
        let powers = mix_powers(a.log_mel(), b.log_mel()).unwrap();
        assert_abs_diff_eq!(powers.frame(9)[42], librosa + 10.0 * 2.5f32.log10(), epsilon = 1e-3);
    }
}
