//! The network's target: each bin's SNR in dB, squeezed into 0..1 by that bin's normal distribution.

use std::f32::consts::LN_10;
use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

use statrs::function::erf::{erf_inv, erfc};

use crate::curve::Curve;
use crate::{Error, Result, Snr};

/// The logit of 1 − 10⁻⁷.
const LARGEST_LOGIT: f32 = 16.118;
/// In dB. A bin that never varied would otherwise divide by zero.
const LEAST_DEVIATION: f64 = 1e-3;

static NORMAL_CDF: LazyLock<Curve> = LazyLock::new(|| Curve::new(-6.0..6.0, |x| 0.5 * erfc(-x / SQRT_2)));
/// The normal quantile of a logit's sigmoid.
static PROBIT: LazyLock<Curve> =
    LazyLock::new(|| Curve::new(-LARGEST_LOGIT..LARGEST_LOGIT, |z| SQRT_2 * erf_inv((0.5 * z).tanh())));

/// Each bin's mean and deviation.
#[derive(Debug)]
pub(super) struct Mapping(Vec<[f32; 2]>);

/// Running sums of the SNRs in dB, from which a [`Mapping`] follows.
#[derive(Debug)]
pub(super) struct Moments {
    frames: usize,
    sums: Vec<[f64; 2]>,
}

impl Moments {
    pub(super) fn new(bins: usize) -> Self {
        Self { frames: 0, sums: vec![[0.0; 2]; bins] }
    }

    pub(super) fn add(&mut self, snrs_db: &[f32]) {
        for frame in snrs_db.chunks_exact(self.sums.len()) {
            self.frames += 1;
            for ([sum, squares], &snr) in self.sums.iter_mut().zip(frame) {
                *sum += f64::from(snr);
                *squares += f64::from(snr).powi(2);
            }
        }
    }

    pub(super) fn mapping(&self) -> Mapping {
        let bin = |sums: &[f64; 2]| {
            let [mean, square] = sums.map(|sum| sum / self.frames as f64);
            [mean as f32, (square - mean * mean).max(0.0).sqrt().max(LEAST_DEVIATION) as f32]
        };
        Mapping(self.sums.iter().map(bin).collect())
    }
}

impl Mapping {
    pub(super) fn new(statistics: &[f32], bins: usize) -> Result<Self> {
        if statistics.len() != 2 * bins || !statistics.iter().all(|value| value.is_finite()) {
            return Err(Error::Invalid("the denoiser's statistics do not suit its sample rate"));
        }
        Ok(Self(statistics.as_chunks().0.to_vec()))
    }

    pub(super) fn statistics(&self) -> &[f32] {
        self.0.as_flattened()
    }

    /// Turns frames of SNRs in dB into targets.
    pub(super) fn map(&self, snrs_db: &mut [f32]) {
        let cdf = &*NORMAL_CDF;
        for frame in snrs_db.chunks_exact_mut(self.0.len()) {
            frame.iter_mut().zip(&self.0).for_each(|(snr, [mean, deviation])| *snr = cdf.at((*snr - mean) / deviation));
        }
    }

    /// Turns frames of the network's logits back into SNRs.
    pub(super) fn extend_estimates(&self, logits: &[f32], estimates: &mut Vec<Snr>) {
        let probit = &*PROBIT;
        let snr = |(&logit, [mean, deviation]): (&f32, &[f32; 2])| {
            Snr::from_prior(((mean + deviation * probit.at(logit)).clamp(-120.0, 120.0) * (LN_10 / 10.0)).exp())
        };
        for frame in logits.chunks_exact(self.0.len()) {
            estimates.extend(frame.iter().zip(&self.0).map(snr));
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;

    #[test]
    fn maps_as_scipy_does_and_back_again() {
        let mapping = Mapping::new(&[4.620_561, 26.629_541], 1).unwrap();
        let mut mapped = [0.0, -60.0, 40.0];
        mapping.map(&mut mapped);
        assert_abs_diff_eq!(mapped[0], 0.431_124, epsilon = 1e-6);
        let mut estimates = Vec::new();
        mapping.extend_estimates(&mapped.map(|share| (share / (1.0 - share)).ln()), &mut estimates);
        for (estimate, expected) in estimates.iter().zip([1.0, 1e-6, 1e4]) {
            assert_relative_eq!(estimate.prior, expected, max_relative = 1e-3, epsilon = 0.0);
        }
    }
}
