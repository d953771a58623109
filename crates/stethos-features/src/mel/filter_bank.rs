use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{MelSettings, scale};
use crate::{Error, Result};

/// Weights are stored in blocks of this many bins. It is fixed, so that every CPU sums in one order.
const LANES: usize = 8;

/// Triangular mel filters, of which only the bins under each triangle are stored.
#[derive(Debug)]
pub(super) struct FilterBank {
    edges_hz: Vec<f64>,
    filters: Vec<Filter>,
    weights: Vec<[f32; LANES]>,
    padded_bins: usize,
}

#[derive(Debug)]
struct Filter {
    first_bin: usize,
    blocks: Range<usize>,
}

impl FilterBank {
    pub(super) fn new(settings: MelSettings) -> Result<Self> {
        let rate = f64::from(settings.sample_rate);
        let bin_hz = rate / settings.fft_size as f64;
        let edges_hz = scale::band_edges_hz(settings.bands, rate / 2.0);
        let mut filters = Vec::with_capacity(settings.bands);
        let mut weights: Vec<[f32; LANES]> = Vec::new();
        for (band, &[low, peak, high]) in edges_hz.array_windows().enumerate() {
            let weight = |bin: usize| {
                let hz = bin as f64 * bin_hz;
                let height = ((hz - low) / (peak - low)).min((high - hz) / (high - peak));
                (height.max(0.0) * 2.0 / (high - low)) as f32
            };
            let bins = (low / bin_hz) as usize + 1..((high / bin_hz).ceil() as usize).min(settings.fft_size / 2);
            if bins.is_empty() {
                return Err(Error::EmptyBand { band });
            }
            let (first_bin, first_block) = (bins.start, weights.len());
            weights.extend(bins.step_by(LANES).map(|bin| std::array::from_fn(|lane| weight(bin + lane))));
            filters.push(Filter { first_bin, blocks: first_block..weights.len() });
        }
        Ok(Self { edges_hz, filters, weights, padded_bins: settings.stft().bins() + LANES })
    }

    pub(super) fn edges_hz(&self) -> &[f64] {
        &self.edges_hz
    }

    /// A buffer for a power spectrum, with zeros after it for the last block to read.
    pub(super) fn make_power_buffer(&self) -> Vec<f32> {
        vec![0.0; self.padded_bins]
    }

    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, simd: S, power: &[f32], bands: &mut [f32]) {
        for (band, filter) in bands.iter_mut().zip(&self.filters) {
            let (bins, _) = power[filter.first_bin..].as_chunks::<LANES>();
            let mut sum = f32x8::splat(simd, 0.0);
            for (weights, bins) in self.weights[filter.blocks.clone()].iter().zip(bins) {
                sum += f32x8::load_array_ref(simd, weights) * f32x8::load_array_ref(simd, bins);
            }
            *band = sum.reduce_sum();
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use fearless_simd::{Level, dispatch};

    use super::*;

    // Values from librosa 0.11: `filters.mel(sr=16000, n_fft=1024, n_mels=128)`.
    #[test]
    fn weights_match_librosa() {
        let bank = FilterBank::new(MelSettings::default()).unwrap();
        assert_eq!(bank.filters[0].first_bin, 1);
        assert_abs_diff_eq!(bank.weights[0][..3], [0.028_577_78, 0.028_377_54, 0.0], epsilon = 1e-8);

        let mut flat_spectrum = bank.make_power_buffer();
        flat_spectrum[..513].fill(1.0);
        for level in [Level::baseline(), Level::new()] {
            let mut bands = [0.0; 128];
            dispatch!(level, simd => bank.apply(simd, &flat_spectrum, &mut bands));
            assert_abs_diff_eq!(bands.iter().sum::<f32>(), 8.188_38, epsilon = 1e-5);
        }
    }
}
