use super::{Padding, StftSettings};
use crate::{Error, Result};

/// The frame lengths that the buffer holds before it slides.
const BUFFERED_FRAMES: usize = 4;

/// Pads a stream and cuts it into overlapping frames.
#[derive(Debug, Clone)]
pub(super) struct Framer {
    settings: StftSettings,
    /// The latest part of the padded signal.
    buffer: Box<[f32]>,
    filled: usize,
    next_frame: usize,
    /// Whether the start of `buffer` still waits for the samples that it mirrors.
    awaits_reflection: bool,
}

impl Framer {
    pub(super) fn new(settings: StftSettings) -> Self {
        let buffer = vec![0.0; BUFFERED_FRAMES * settings.fft_size].into();
        let mut framer = Self { settings, buffer, filled: 0, next_frame: 0, awaits_reflection: false };
        framer.reset();
        framer
    }

    pub(super) fn reset(&mut self) {
        self.filled = self.settings.leading_padding();
        self.next_frame = 0;
        self.awaits_reflection = self.filled > 0;
    }

    pub(super) fn push(&mut self, mut samples: &[f32], mut on_frame: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        while !samples.is_empty() {
            if self.filled == self.buffer.len() {
                self.slide();
            }
            let (piece, rest) = samples.split_at(samples.len().min(self.buffer.len() - self.filled));
            self.buffer[self.filled..][..piece.len()].copy_from_slice(piece);
            self.filled += piece.len();
            samples = rest;
            self.reflect_start();
            self.emit(&mut on_frame)?;
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, on_frame: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        let result = self.pad_end().and_then(|()| self.emit(on_frame));
        self.reset();
        result
    }

    /// Keeps one frame length, which covers the unfinished frame and all that the end mirrors.
    fn slide(&mut self) {
        let dropped = self.filled.saturating_sub(self.settings.fft_size);
        self.buffer.copy_within(dropped..self.filled, 0);
        self.filled -= dropped;
        self.next_frame -= dropped;
    }

    fn reflect_start(&mut self) {
        let first = self.settings.leading_padding();
        if self.awaits_reflection && self.filled > 2 * first {
            for distance in 1..=first {
                self.buffer[first - distance] = self.buffer[first + distance];
            }
            self.awaits_reflection = false;
        }
    }

    fn pad_end(&mut self) -> Result<()> {
        let half = self.settings.fft_size / 2;
        if self.awaits_reflection {
            return Err(Error::TooShort { samples: self.filled - half, needed: half + 1 });
        }
        self.slide();
        match self.settings.padding {
            Padding::Reflect => {
                let last = self.filled - 1;
                for distance in 1..=half {
                    self.buffer[last + distance] = self.buffer[last - distance];
                }
                self.filled += half;
            }
            Padding::TrailingZeros => {
                // Just enough to complete a frame that starts on the last sample.
                let zeros = self.settings.fft_size - 1;
                self.buffer[self.filled..][..zeros].fill(0.0);
                self.filled += zeros;
            }
        }
        Ok(())
    }

    fn emit(&mut self, mut on_frame: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        let StftSettings { fft_size, hop, .. } = self.settings;
        while !self.awaits_reflection && self.next_frame + fft_size <= self.filled {
            on_frame(&self.buffer[self.next_frame..][..fft_size])?;
            self.next_frame += hop;
        }
        Ok(())
    }
}
