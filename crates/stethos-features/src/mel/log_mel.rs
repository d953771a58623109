use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::MelSettings;
use super::decibels::decibels;
use super::filter_bank::FilterBank;
use crate::{Complex32, Result, Spectrogram, Stft, StftStream};

/// A plan for log-mel spectrograms. Cheap to clone and to share between threads.
#[derive(Debug, Clone)]
pub struct LogMel {
    settings: MelSettings,
    stft: Stft,
    filters: Arc<FilterBank>,
}

impl LogMel {
    /// Checks `settings` and plans the transform and the filters.
    pub fn new(settings: MelSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self { settings, stft: Stft::new(settings.stft())?, filters: Arc::new(FilterBank::new(settings)?) })
    }

    /// The settings of the plan.
    pub fn settings(&self) -> MelSettings {
        self.settings
    }

    /// The `bands + 2` corners of the filters: band `i` starts at edge `i`, peaks at `i + 1` and ends at `i + 2`.
    pub fn band_edges_hz(&self) -> &[f64] {
        self.filters.edges_hz()
    }

    /// The spectrogram of a whole clip, which must be finite and longer than half a frame.
    pub fn compute(&self, samples: &[f32]) -> Result<Spectrogram> {
        let mut values = Vec::with_capacity(self.settings.frame_count(samples.len()) * self.settings.bands);
        let mut stream = self.stream();
        stream.push(samples, |frame| values.extend_from_slice(frame))?;
        stream.finish(|frame| values.extend_from_slice(frame))?;
        Ok(Spectrogram::from_valid(values, self.settings.bands))
    }

    /// Starts a stream of samples.
    pub fn stream(&self) -> LogMelStream {
        LogMelStream {
            stft: self.stft.stream(),
            projection: MelProjection {
                level: Level::new(),
                filters: Arc::clone(&self.filters),
                power: self.filters.make_power_buffer(),
                bands: vec![0.0; self.settings.bands],
            },
        }
    }
}

/// Turns samples into log-mel frames without allocating. A frame is ready half a frame after its centre.
#[derive(Debug, Clone)]
pub struct LogMelStream {
    stft: StftStream,
    projection: MelProjection,
}

impl LogMelStream {
    /// Calls `on_frame` for each frame that `samples` completes.
    ///
    /// A piece that holds NaN or infinity is refused whole and leaves the stream as it was.
    pub fn push(&mut self, samples: &[f32], mut on_frame: impl FnMut(&[f32])) -> Result<()> {
        self.stft.push(samples, |spectrum| on_frame(self.projection.apply(spectrum)))
    }

    /// Reflects the end, calls `on_frame` for the last frames and resets the stream.
    ///
    /// Fails if the signal was no longer than half a frame.
    pub fn finish(&mut self, mut on_frame: impl FnMut(&[f32])) -> Result<()> {
        self.stft.finish(|spectrum| on_frame(self.projection.apply(spectrum)))
    }

    /// Forgets all samples, so that the next one starts a new signal.
    pub fn reset(&mut self) {
        self.stft.reset();
    }
}

/// Turns one spectrum into one log-mel frame.
#[derive(Debug, Clone)]
struct MelProjection {
    level: Level,
    filters: Arc<FilterBank>,
    power: Vec<f32>,
    bands: Vec<f32>,
}

impl MelProjection {
    fn apply(&mut self, spectrum: &[Complex32]) -> &[f32] {
        dispatch!(self.level, simd => self.apply_with(simd, spectrum));
        &self.bands
    }

    // Inlined so that each dispatched instruction set gets its own vectorised copy.
    #[inline(always)]
    fn apply_with<S: Simd>(&mut self, simd: S, spectrum: &[Complex32]) {
        for (power, bin) in self.power.iter_mut().zip(spectrum) {
            *power = bin.norm_sqr();
        }
        self.filters.apply(simd, &self.power, &mut self.bands);
        for band in &mut self.bands {
            *band = decibels(*band);
        }
    }
}
