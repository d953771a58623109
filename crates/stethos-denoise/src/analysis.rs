//! From samples to spectra with their signal-to-noise ratios.

use stethos_features::{Complex32, MelSettings, Stft, StftSettings, StftStream};

use crate::classical::Classical;
use crate::{Error, Result, Snr};

/// Samples analysed at a time, which bounds the memory and still gives the network long runs.
const PIECE: usize = 1 << 18;

/// Deep Xi's frames of 32 ms, at any rate.
pub(crate) fn stft(sample_rate: u32) -> Result<Stft> {
    let mel = MelSettings::for_rate(sample_rate);
    mel.validate()?;
    Ok(Stft::new(StftSettings { fft_size: mel.fft_size / 2, hop: mel.fft_size / 4, ..StftSettings::DEEP_XI })?)
}

/// A running source of signal-to-noise ratios. It may lag behind its input.
#[derive(Debug)]
pub(crate) enum Estimator {
    Classical(Classical),
    Given(std::vec::IntoIter<f32>),
    #[cfg(feature = "network")]
    Network(crate::deep_xi::Estimator),
}

#[derive(Debug)]
pub(crate) struct Analysis {
    stft: StftStream,
    bins: usize,
    estimator: Estimator,
    /// The spectra that have no estimate yet.
    spectra: Vec<Complex32>,
    estimates: Vec<Snr>,
}

impl Analysis {
    pub(crate) fn new(stft: &Stft, estimator: Estimator) -> Self {
        Self {
            stft: stft.stream(),
            bins: stft.settings().bins(),
            estimator,
            spectra: Vec::new(),
            estimates: Vec::new(),
        }
    }

    /// Calls `on_frame` for each frame whose estimate is ready. If the sound `ends`, all are.
    pub(crate) fn push(
        &mut self,
        samples: &[f32],
        ends: bool,
        mut on_frame: impl FnMut(&mut [Complex32], &[Snr]) -> Result<()>,
    ) -> Result<()> {
        for piece in samples.chunks(PIECE).map(Some).chain(ends.then_some(None)) {
            let known = self.spectra.len();
            let keep = |spectrum: &mut [Complex32]| self.spectra.extend_from_slice(spectrum);
            match piece {
                Some(piece) => self.stft.push(piece, keep)?,
                None => self.stft.finish(keep)?,
            }
            self.estimate(known, piece.is_none())?;
            for (spectrum, estimate) in
                self.spectra.chunks_exact_mut(self.bins).zip(self.estimates.chunks_exact(self.bins))
            {
                on_frame(spectrum, estimate)?;
            }
            self.spectra.drain(..self.estimates.len());
            self.estimates.clear();
        }
        Ok(())
    }

    fn estimate(&mut self, known: usize, ends: bool) -> Result<()> {
        let powers = self.spectra[known..].iter().map(Complex32::norm_sqr);
        match &mut self.estimator {
            Estimator::Classical(classical) => classical.push(powers, ends, &mut self.estimates),
            Estimator::Given(priors) if priors.len() < powers.len() => return Err(Error::EstimateTooShort),
            Estimator::Given(priors) => self.estimates.extend(priors.take(powers.len()).map(Snr::from_prior)),
            #[cfg(feature = "network")]
            Estimator::Network(network) => network.push(powers, ends, &mut self.estimates)?,
        }
        Ok(())
    }
}
