use std::fmt;
use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner};

use crate::{Complex32, Error, Result};

/// Where the squared windows sum to less than this, synthesis would mostly amplify rounding errors.
const MIN_COVERAGE: f32 = 1e-6;

/// Turns spectra back into samples by weighted overlap-add, without allocating.
///
/// The output starts where the first frame does, [`leading_padding`](crate::StftSettings::leading_padding)
/// samples before the signal, and is not trimmed. Unchanged spectra give the signal back, except that
/// the first and last `fft_size - hop` samples of the output fade, as fewer frames cover them.
#[derive(Clone)]
pub struct InverseStftStream {
    hop: usize,
    fft: Arc<dyn ComplexToReal<f32>>,
    synthesis_window: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
    frame: Vec<f32>,
    overlap: Vec<f32>,
    started: bool,
}

impl InverseStftStream {
    pub(super) fn new(window: &[f32], hop: usize) -> Result<Self> {
        let size = window.len();
        let coverage: Vec<f32> =
            (0..hop).map(|phase| window[phase..].iter().step_by(hop).map(|weight| weight * weight).sum()).collect();
        if coverage.iter().any(|&sum| sum < MIN_COVERAGE) {
            return Err(Error::NotInvertible { hop });
        }
        let fft = RealFftPlanner::new().plan_fft_inverse(size);
        Ok(Self {
            hop,
            // Also undoes the factor `size` of the unscaled transforms.
            synthesis_window: (0..size).map(|n| window[n] / (coverage[n % hop] * size as f32)).collect(),
            spectrum: fft.make_input_vec(),
            scratch: fft.make_scratch_vec(),
            frame: fft.make_output_vec(),
            overlap: vec![0.0; size],
            started: false,
            fft,
        })
    }

    /// Adds one frame and calls `on_samples` with the `hop` samples that it completes.
    pub fn push(&mut self, spectrum: &[Complex32], on_samples: impl FnOnce(&[f32])) -> Result<()> {
        let bins = self.spectrum.len();
        if spectrum.len() != bins {
            return Err(Error::WrongBinCount { found: spectrum.len(), expected: bins });
        }
        self.spectrum.copy_from_slice(spectrum);
        // A real signal has no phase at 0 Hz or at half the sample rate.
        self.spectrum[0].im = 0.0;
        self.spectrum[bins - 1].im = 0.0;
        self.fft.process_with_scratch(&mut self.spectrum, &mut self.frame, &mut self.scratch).map_err(Error::fft)?;
        for ((sum, sample), weight) in self.overlap.iter_mut().zip(&self.frame).zip(&self.synthesis_window) {
            *sum += sample * weight;
        }
        on_samples(&self.overlap[..self.hop]);
        let unfinished = self.unfinished();
        self.overlap.copy_within(self.hop.., 0);
        self.overlap[unfinished..].fill(0.0);
        self.started = true;
        Ok(())
    }

    /// Calls `on_samples` with the rest of the last frame, if there was one, and resets the stream.
    pub fn finish(&mut self, on_samples: impl FnOnce(&[f32])) {
        if self.started {
            on_samples(&self.overlap[..self.unfinished()]);
        }
        self.reset();
    }

    /// Forgets all frames, so that the next one starts a new signal.
    pub fn reset(&mut self) {
        self.overlap.fill(0.0);
        self.started = false;
    }

    fn unfinished(&self) -> usize {
        self.overlap.len() - self.hop
    }
}

impl fmt::Debug for InverseStftStream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("InverseStftStream").field("hop", &self.hop).finish_non_exhaustive()
    }
}
