use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

use crate::limits::check_rate;
use crate::{Error, Origin, Result};

/// The least length of the filter, in samples of the lower rate. Longer is sharper, but adds latency.
const FILTER_LENGTH: usize = 2048;

/// Changes the sample rate of a mono stream.
///
/// The output is aligned with the input, has `round(n * to / from)` samples and does not depend on
/// how the input is cut into pieces. The ratio is exact, so there is no drift. The response is flat
/// to 0.01 dB up to 99% of the lower Nyquist frequency, and aliases are at least 90 dB down.
/// Equal rates pass samples through unchanged.
#[derive(Debug)]
pub struct Resampler {
    /// `None` if the rates are equal.
    filter: Option<Fft<f32>>,
    pending: Vec<f32>,
    block: Vec<f32>,
    /// Output samples that still have to be dropped to undo the filter's delay.
    delay_left: usize,
}

impl Resampler {
    /// Plans a conversion between two rates in Hz.
    pub fn new(from: u32, to: u32) -> Result<Self> {
        check_rate(&Origin::Memory, from)?;
        check_rate(&Origin::Memory, to)?;
        let filter = (from != to).then(|| plan_filter(from as usize, to as usize)).transpose()?;
        let (input, output) = filter.as_ref().map_or((0, 0), |fft| (fft.fft_size_in(), fft.fft_size_out()));
        let mut resampler =
            Self { filter, pending: Vec::with_capacity(input), block: vec![0.0; output], delay_left: 0 };
        resampler.reset();
        Ok(resampler)
    }

    /// Appends to `output` the samples that `input` completes.
    ///
    /// At 16 kHz, output trails input by up to 0.25 s; by up to 3 s if the rates share no large factor.
    pub fn push(&mut self, mut input: &[f32], output: &mut Vec<f32>) -> Result<()> {
        let Some(block_length) = self.filter.as_ref().map(Fft::fft_size_in) else {
            output.extend_from_slice(input);
            return Ok(());
        };
        while !input.is_empty() {
            let (piece, rest) = input.split_at(input.len().min(block_length - self.pending.len()));
            self.pending.extend_from_slice(piece);
            input = rest;
            if self.pending.len() == block_length {
                self.convert_block(output)?;
            }
        }
        Ok(())
    }

    /// Appends the last samples to `output` and resets the resampler.
    pub fn finish(&mut self, output: &mut Vec<f32>) -> Result<()> {
        let Some(filter) = &self.filter else {
            return Ok(());
        };
        let (block_in, block_out) = (filter.fft_size_in() as u64, filter.fft_size_out() as u64);
        let for_pending = (self.pending.len() as u64 * block_out + block_in / 2) / block_in;
        let end = output.len() + for_pending as usize + filter.output_delay() - self.delay_left;
        while output.len() < end {
            self.convert_block(output)?;
        }
        output.truncate(end);
        self.reset();
        Ok(())
    }

    /// Forgets all samples, so that the next one starts a new signal.
    pub fn reset(&mut self) {
        self.pending.clear();
        if let Some(filter) = &mut self.filter {
            filter.reset();
            self.delay_left = filter.output_delay();
        }
    }

    /// Converts the pending samples, filled up with zeros.
    fn convert_block(&mut self, output: &mut Vec<f32>) -> Result<()> {
        let Some(filter) = &mut self.filter else {
            return Ok(());
        };
        self.pending.resize(filter.fft_size_in(), 0.0);
        let from = InterleavedSlice::new(&self.pending, 1, filter.fft_size_in()).map_err(failed)?;
        let mut to = InterleavedSlice::new_mut(&mut self.block, 1, filter.fft_size_out()).map_err(failed)?;
        filter.process_into_buffer(&from, &mut to, None).map_err(failed)?;
        self.pending.clear();
        output.extend_from_slice(&self.block[std::mem::take(&mut self.delay_left)..]);
        Ok(())
    }
}

fn plan_filter(from: usize, to: usize) -> Result<Fft<f32>> {
    let common = greatest_common_divisor(from, to);
    // An even number of periods makes the delay, half a block, a whole number of samples at both rates.
    let periods = FILTER_LENGTH.div_ceil(from.min(to) / common).next_multiple_of(2);
    let block_length = periods * (from / common);
    Fft::new_custom(from, to, block_length, 1, 1, WindowFunction::BlackmanHarris, FixedSync::Both).map_err(failed)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

fn failed(cause: impl ToString) -> Error {
    Error::Resampling { reason: cause.to_string() }
}
