use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stethos_audio::{Channel, NoiseBank, Reader, Warning, mean_power};
use stethos_eval::ClipName;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Error, Result};

/// Adds noise to recordings at a signal-to-noise ratio, by the rule of the MIMII data sets.
///
/// The signal's power is the mean over all reference clips of a section (`id_00`, `section_01`),
/// pauses included. With each clip's own power, the noise would follow its loudness and betray faults.
#[derive(Debug)]
pub struct Mixer {
    channel: Channel,
    seed: u64,
    /// By section, and under `None` over all.
    powers: HashMap<Option<String>, f64>,
    /// The noise at each sample rate that the clips have.
    noise: BTreeMap<u32, NoiseBank>,
}

/// A clip in noise.
#[derive(Debug)]
#[non_exhaustive]
pub struct Mixed {
    /// The samples, which may exceed full scale.
    pub samples: Vec<f32>,
    /// The clip's own rate.
    pub sample_rate: u32,
    /// Faults of the clip's file that did not keep it from being read.
    pub warnings: Vec<Warning>,
}

impl Mixer {
    /// The ratios that can be asked for.
    pub const SNRS_DB: std::ops::RangeInclusive<f64> = -100.0..=100.0;

    /// Gets ready to mix `clips`. The powers come from the readable files of `reference`, which
    /// may be the clips themselves, or better, the healthy training clips.
    pub fn new(
        clips: &[PathBuf],
        reference: &[PathBuf],
        noise: &[PathBuf],
        channel: Channel,
        seed: u64,
    ) -> Result<Self> {
        let mixed: std::collections::HashSet<&PathBuf> = clips.iter().collect();
        let energy =
            |path: &PathBuf| match Reader::open(path, channel, None).and_then(|mut reader| reader.read_to_end()) {
                Ok(samples) => Some(Ok((
                    ClipName::parse(path).section,
                    mean_power(&samples) * samples.len() as f64,
                    samples.len() as f64,
                ))),
                // A clip's own failure is reported when it is mixed.
                Err(error) => (!mixed.contains(path)).then_some(Err(error)),
            };
        let mut energies = reference.par_iter().filter_map(energy).collect::<Result<Vec<_>, _>>()?;
        energies.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut sums: HashMap<Option<String>, (f64, f64)> = HashMap::new();
        for (section, energy, length) in energies {
            for group in section.map(Some).into_iter().chain([None]) {
                let sum = sums.entry(group).or_default();
                *sum = (sum.0 + energy, sum.1 + length);
            }
        }
        let powers = sums.into_iter().map(|(group, (energy, length))| (group, energy / length)).collect();

        let rate = |path: &PathBuf| Some(Reader::open(path, channel, None).ok()?.rate());
        let rates: std::collections::BTreeSet<u32> = clips.par_iter().filter_map(rate).collect();
        // Noise is a sound, not a layout of microphones, so any file's first channel will do.
        let bank = |rate| Ok((rate, NoiseBank::read(noise, Channel::default(), rate)?));
        Ok(Self { channel, seed, powers, noise: rates.into_iter().map(bank).collect::<Result<_>>()? })
    }

    /// One of the clips, under a stretch of noise that depends on the seed, the clip's name and its
    /// content, but not on the ratio or on the other clips.
    pub fn mix(&self, clip: &Path, snr_db: f64) -> Result<Mixed> {
        if !Self::SNRS_DB.contains(&snr_db) {
            return Err(Error::InvalidSetting {
                setting: "signal-to-noise ratio",
                expected: "between -100 and 100 dB",
            });
        }
        let mut reader = Reader::open(clip, self.channel, None)?;
        let samples = reader.read_to_end()?;
        let power = self.powers.get(&ClipName::parse(clip).section).or(self.powers.get(&None));
        let power = power.filter(|&&power| power > 0.0).ok_or_else(|| Error::NoReference.in_file(clip))?;
        let noise = self.noise.get(&reader.rate()).ok_or_else(|| Error::NoNoise.in_file(clip))?;
        let seed = xxh3_64_with_seed(clip.file_stem().unwrap_or_default().as_encoded_bytes(), self.seed);
        let samples = noise.mix(&samples, *power, snr_db, xxh3_64_with_seed(bytemuck::cast_slice(&samples), seed));
        Ok(Mixed { samples, sample_rate: reader.rate(), warnings: reader.warnings().to_vec() })
    }
}
