use std::fmt;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use realfft::{RealFftPlanner, RealToComplex};

use super::framer::Framer;
use super::{InverseStftStream, StftSettings};
use crate::{Complex32, Error, Result};

/// The magnitude at which samples saturate, 240 dB above full scale, so that power fits in an `f32`.
pub const MAX_AMPLITUDE: f32 = 1e12;

/// A plan for the short-time Fourier transform, with an unscaled DFT. Cheap to clone and share.
#[derive(Clone)]
pub struct Stft {
    settings: StftSettings,
    window: Arc<[f32]>,
    fft: Arc<dyn RealToComplex<f32>>,
}

impl Stft {
    /// Checks `settings` and plans the transform.
    pub fn new(settings: StftSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            settings,
            window: settings.window.weights(settings.fft_size).collect(),
            fft: RealFftPlanner::new().plan_fft_forward(settings.fft_size),
        })
    }

    /// The settings of the plan.
    pub fn settings(&self) -> StftSettings {
        self.settings
    }

    /// The spectra of a whole clip, as frames × bins in row-major order.
    pub fn compute(&self, samples: &[f32]) -> Result<Vec<Complex32>> {
        let mut spectra = Vec::with_capacity(self.settings.frame_count(samples.len()) * self.settings.bins());
        let mut stream = self.stream();
        stream.push(samples, |spectrum| spectra.extend_from_slice(spectrum))?;
        stream.finish(|spectrum| spectra.extend_from_slice(spectrum))?;
        Ok(spectra)
    }

    /// Starts a stream of samples.
    pub fn stream(&self) -> StftStream {
        StftStream {
            framer: Framer::new(self.settings),
            transform: FrameTransform {
                plan: self.clone(),
                level: Level::new(),
                windowed: self.fft.make_input_vec(),
                spectrum: self.fft.make_output_vec(),
                scratch: self.fft.make_scratch_vec(),
            },
        }
    }

    /// Starts a stream that turns spectra back into samples. Fails if the frames leave gaps.
    pub fn inverse_stream(&self) -> Result<InverseStftStream> {
        InverseStftStream::new(&self.window, self.settings.hop)
    }
}

impl fmt::Debug for Stft {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Stft").field(&self.settings).finish()
    }
}

/// Turns samples into spectra without allocating. Callbacks may change the spectrum in place.
#[derive(Debug, Clone)]
pub struct StftStream {
    framer: Framer,
    transform: FrameTransform,
}

impl StftStream {
    /// Calls `on_spectrum` for each frame that `samples` completes.
    ///
    /// A piece that holds NaN or infinity is refused whole and leaves the stream as it was.
    pub fn push(&mut self, samples: &[f32], mut on_spectrum: impl FnMut(&mut [Complex32])) -> Result<()> {
        if !dispatch!(self.transform.level, _ => all_finite(samples)) {
            return Err(Error::NonFiniteSample);
        }
        self.framer.push(samples, |frame| self.transform.apply(frame).map(&mut on_spectrum))
    }

    /// Pads the end, calls `on_spectrum` for the last frames and resets the stream.
    ///
    /// Fails if the signal was too short to reflect.
    pub fn finish(&mut self, mut on_spectrum: impl FnMut(&mut [Complex32])) -> Result<()> {
        self.framer.finish(|frame| self.transform.apply(frame).map(&mut on_spectrum))
    }

    /// Forgets all samples, so that the next one starts a new signal.
    pub fn reset(&mut self) {
        self.framer.reset();
    }
}

#[derive(Debug, Clone)]
struct FrameTransform {
    plan: Stft,
    level: Level,
    windowed: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl FrameTransform {
    fn apply(&mut self, frame: &[f32]) -> Result<&mut [Complex32]> {
        dispatch!(self.level, _ => apply_window(frame, &self.plan.window, &mut self.windowed));
        self.plan
            .fft
            .process_with_scratch(&mut self.windowed, &mut self.spectrum, &mut self.scratch)
            .map_err(Error::fft)?;
        Ok(&mut self.spectrum)
    }
}

// Inlined so that each dispatched instruction set gets its own vectorised copy.
#[inline(always)]
fn apply_window(frame: &[f32], window: &[f32], windowed: &mut [f32]) {
    for ((out, sample), weight) in windowed.iter_mut().zip(frame).zip(window) {
        *out = sample.clamp(-MAX_AMPLITUDE, MAX_AMPLITUDE) * weight;
    }
}

// Without an early exit, which would keep the loop from being vectorised.
#[inline(always)]
fn all_finite(samples: &[f32]) -> bool {
    samples.iter().fold(true, |finite, sample| finite & sample.is_finite())
}
