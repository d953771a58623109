//! Cutting recordings into the pieces that a denoiser is trained on.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use stethos_denoise::deep_xi::Signal;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::front_end::Reading;
use crate::{Clip, Error, FrontEnd, Result};

const PIECE_SECONDS: usize = 10;
/// Together with the network's buffers, these keep training under 1.5 GB. At 16 kHz they are 7.3
/// hours of signal and 35 minutes of noise.
const SIGNAL_SAMPLES: usize = 420_000_000;
const NOISE_SAMPLES: usize = 1 << 25;
/// Logs are not exact and machines ring on, so noise is taken no nearer than this to a run.
const MARGIN_SECONDS: f64 = 0.05;

/// What a recording is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Signal,
    Noise,
    /// Signal while the machine runs, noise while it rests.
    ByActivity,
}

/// Pieces in the order of a seeded hash of their content. Past a budget the last are dropped, so the
/// choice is fair and does not depend on the order of arrival.
#[derive(Debug)]
pub(super) struct Sample<T> {
    pieces: BTreeMap<u64, (T, usize)>,
    length: usize,
    /// No piece from this hash on is kept.
    cut_off: Option<u64>,
    budget: usize,
}

impl<T> Sample<T> {
    fn new(budget: usize) -> Self {
        Self { pieces: BTreeMap::new(), length: 0, cut_off: None, budget }
    }

    fn add(&mut self, hash: u64, piece: T, length: usize) {
        if self.cut_off.is_none_or(|cut_off| hash < cut_off) && self.pieces.insert(hash, (piece, length)).is_none() {
            self.length += length;
        }
        while self.length > self.budget
            && let Some((hash, (_, length))) = self.pieces.pop_last()
        {
            (self.length, self.cut_off) = (self.length - length, Some(hash));
        }
    }

    /// The samples kept, if not all could be.
    pub(super) fn thinned_to(&self) -> Option<usize> {
        self.cut_off.map(|_| self.length)
    }

    pub(super) fn into_pieces(self) -> impl Iterator<Item = T> {
        self.pieces.into_values().map(|(piece, _)| piece)
    }
}

#[derive(Debug)]
pub(super) struct Material {
    front_end: FrontEnd,
    seed: u64,
    samples: Mutex<(Sample<Signal>, Sample<Vec<f32>>)>,
}

impl Material {
    pub(super) fn new(front_end: FrontEnd, seed: u64) -> Self {
        Self { front_end, seed, samples: Mutex::new((Sample::new(SIGNAL_SAMPLES), Sample::new(NOISE_SAMPLES))) }
    }

    pub(super) fn into_samples(self) -> (Sample<Signal>, Sample<Vec<f32>>) {
        self.samples.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, clip: &Clip, role: Role) -> Result<Reading> {
        let rate = self.front_end.settings().sample_rate;
        // Some faults show only at a file's end, and nothing of a faulty file may be learned.
        let mut is_silent = true;
        let reading = self.front_end.samples(clip, |samples| {
            is_silent &= samples.iter().all(|&sample| sample == 0.0);
            Ok(())
        })?;
        if is_silent {
            return Err(if role == Role::Noise { Error::SilentNoise } else { Error::NoSignal });
        }
        let activity = clip.activity().filter(|_| role == Role::ByActivity);
        match activity {
            Some(activity) => activity.check_within(reading.seconds)?,
            None if role == Role::ByActivity => {
                return Err(Error::MissingActivity { method: "Deep Xi, without noise files,".to_owned() });
            }
            None => {}
        }

        // Pieces of equal length, so that none is a scrap.
        let total = (reading.seconds * f64::from(rate)).round() as usize;
        let length = total.div_ceil((total / (PIECE_SECONDS * rate as usize)).max(1));
        let (mut held, mut start) = (Vec::new(), 0);
        let mut take = |piece: &[f32]| {
            let timed = || (start..).map(|sample| sample as f64 / f64::from(rate)).zip(piece.iter().copied());
            match activity {
                Some(activity) => {
                    let rests = |time: f64| {
                        [-MARGIN_SECONDS, 0.0, MARGIN_SECONDS].iter().all(|shift| !activity.is_active(time + shift))
                    };
                    self.add_signal(
                        &timed()
                            .map(|(time, sample)| if activity.is_active(time) { sample } else { 0.0 })
                            .collect::<Vec<_>>(),
                    );
                    self.add_noise(timed().filter(|&(time, _)| rests(time)).map(|(_, sample)| sample).collect());
                }
                None if role == Role::Signal => self.add_signal(piece),
                None => self.add_noise(piece.to_vec()),
            }
            start += piece.len();
        };
        self.front_end.samples(clip, |samples| {
            held.extend_from_slice(samples);
            held.chunks_exact(length).for_each(&mut take);
            held.drain(..held.len() / length * length);
            Ok(())
        })?;
        take(&held);
        Ok(reading)
    }

    fn add_signal(&self, samples: &[f32]) {
        if let Some(signal) = Signal::new(samples) {
            let hash = self.hash(samples);
            self.samples.lock().unwrap_or_else(PoisonError::into_inner).0.add(hash, signal, samples.len());
        }
    }

    fn add_noise(&self, mut samples: Vec<f32>) {
        if samples.iter().any(|&sample| sample != 0.0) {
            samples.shrink_to_fit();
            let (hash, length) = (self.hash(&samples), samples.len());
            self.samples.lock().unwrap_or_else(PoisonError::into_inner).1.add(hash, samples, length);
        }
    }

    fn hash(&self, samples: &[f32]) -> u64 {
        xxh3_64_with_seed(bytemuck::cast_slice(samples), self.seed)
    }
}

#[cfg(test)]
mod tests {
    use super::Sample;

    #[test]
    fn a_sample_keeps_the_same_pieces_in_any_order() {
        for order in [[1, 2, 3, 4], [4, 3, 2, 1], [3, 1, 2, 4]] {
            let mut sample = Sample::new(10);
            order.into_iter().for_each(|hash| sample.add(hash, hash, [4, 4, 4, 1][hash as usize - 1]));
            assert_eq!((sample.thinned_to(), sample.into_pieces().collect()), (Some(8), vec![1, 2]));
        }
    }
}
