use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stethos_audio::{Activity, Channel, NoiseBank, NoiseStretch, Reader, Warning, WavEncoding, WavWriter, energy};
use stethos_eval::ClipName;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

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
    /// The reference clips, which need not be read for this again.
    measured: HashMap<PathBuf, Measures>,
}

/// What has to be known of a whole clip before its first sample can be mixed.
#[derive(Clone, Debug)]
struct Measures {
    rate: u32,
    length: usize,
    energy: f64,
    /// Of its stretch of noise.
    seed: u64,
    warnings: Vec<Warning>,
}

impl Measures {
    fn of(clip: &Path, channel: Channel, seed: u64, mut on_samples: impl FnMut(&[f32])) -> Result<Self> {
        let mut hash =
            Xxh3::with_seed(xxh3_64_with_seed(clip.file_stem().unwrap_or_default().as_encoded_bytes(), seed));
        let (mut reader, mut length, mut sum) = (Reader::open(clip, channel, None)?, 0, 0.0);
        while let Some(samples) = reader.next_piece()? {
            hash.update(bytemuck::cast_slice(samples));
            (length, sum) = (length + samples.len(), sum + energy(samples));
            on_samples(samples);
        }
        Ok(Self { rate: reader.rate(), length, energy: sum, seed: hash.digest(), warnings: reader.warnings().to_vec() })
    }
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
        let measure = |path: &PathBuf| (path.clone(), Measures::of(path, channel, seed, |_| {}));
        let (mut energies, mut measured) = (Vec::new(), HashMap::new());
        for (path, measures) in reference.par_iter().map(measure).collect::<Vec<_>>() {
            match measures {
                Ok(measures) => {
                    energies.push((ClipName::parse(&path).section, measures.energy, measures.length as f64));
                    measured.insert(path, measures);
                }
                // A clip's own failure is reported when it is mixed.
                Err(_) if mixed.contains(&path) => {}
                Err(error) => return Err(error),
            }
        }
        energies.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut sums: HashMap<Option<String>, (f64, f64)> = HashMap::new();
        for (section, energy, length) in energies {
            for group in section.map(Some).into_iter().chain([None]) {
                let sum = sums.entry(group).or_default();
                *sum = (sum.0 + energy, sum.1 + length);
            }
        }
        let powers = sums.into_iter().map(|(group, (energy, length))| (group, energy / length)).collect();

        let open = |path: &PathBuf| Some(Reader::open(path, channel, None).ok()?.rate());
        let rate = |path: &PathBuf| measured.get(path).map(|measures| measures.rate).or_else(|| open(path));
        let rates: std::collections::BTreeSet<u32> = clips.par_iter().filter_map(rate).collect();
        // Noise is a sound, not a layout of microphones, so any file's first channel will do.
        let bank = |rate| Ok((rate, NoiseBank::read(noise, Channel::default(), rate)?));
        Ok(Self { channel, seed, powers, noise: rates.into_iter().map(bank).collect::<Result<_>>()?, measured })
    }

    /// One of the clips, under a stretch of noise that depends on the seed, the clip's name and its
    /// content, but not on the ratio or on the other clips.
    pub fn mix(&self, clip: &Path, snr_db: f64) -> Result<Mixed> {
        let mut samples = Vec::new();
        let measures = Measures::of(clip, self.channel, self.seed, |piece| samples.extend_from_slice(piece))?;
        self.stretch(clip, &measures, snr_db)?.add_to(&mut samples);
        Ok(Mixed { samples, sample_rate: measures.rate, warnings: measures.warnings })
    }

    /// Writes the same mixture to a WAV file of floats, in constant memory, and gives the clip's warnings.
    /// A clip that is too short for its `activity` is refused.
    pub fn mix_file(
        &self,
        clip: &Path,
        snr_db: f64,
        activity: Option<&Activity>,
        output: &Path,
    ) -> Result<Vec<Warning>> {
        let measures =
            self.measured.get(clip).cloned().map_or_else(|| Measures::of(clip, self.channel, self.seed, |_| {}), Ok)?;
        activity
            .map(|activity| activity.check_within(measures.length as f64 / f64::from(measures.rate)))
            .transpose()?;
        let (mut noise, mut reader) = (self.stretch(clip, &measures, snr_db)?, Reader::open(clip, self.channel, None)?);
        let (mut writer, mut mixture) = (WavWriter::create(output, measures.rate, WavEncoding::Float32)?, Vec::new());
        while let Some(samples) = reader.next_piece()? {
            samples.clone_into(&mut mixture);
            noise.add_to(&mut mixture);
            writer.write(&mixture)?;
        }
        writer.finish()?;
        Ok(measures.warnings)
    }

    fn stretch(&self, clip: &Path, measures: &Measures, snr_db: f64) -> Result<NoiseStretch<'_>> {
        if !Self::SNRS_DB.contains(&snr_db) {
            return Err(Error::InvalidSetting {
                setting: "signal-to-noise ratio",
                expected: "between -100 and 100 dB",
            });
        }
        let power = self.powers.get(&ClipName::parse(clip).section).or(self.powers.get(&None));
        let power = power.filter(|&&power| power > 0.0).ok_or_else(|| Error::NoReference.in_file(clip))?;
        let noise = self.noise.get(&measures.rate).ok_or_else(|| Error::NoNoise.in_file(clip))?;
        Ok(noise.stretch(measures.length, *power, snr_db, measures.seed))
    }
}
