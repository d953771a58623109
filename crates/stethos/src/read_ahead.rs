//! Decoding a long file on one thread while another works on what has been decoded.

use std::mem::swap;

use stethos_audio::{Reader, Resampler};

use crate::Result;

/// The samples before this many are not worth a second thread. A clip of ten seconds at 16 kHz has fewer.
const LEAD_IN: u64 = 1 << 18;
/// Enough to outweigh waking a thread, and few enough to stay in a cache.
const BATCH: usize = 1 << 17;

/// Hands over all of a reader's samples at `rate` Hz, in order, on this thread.
///
/// Resampling is done here and not by the reader, so that it is no part of the decoder's thread.
pub(crate) fn read_at(reader: &mut Reader, rate: u32, mut on_samples: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
    let helps = rayon::current_num_threads() > 1 && (reader.is_compressed() || reader.rate() != rate);
    let lead_in = if helps { LEAD_IN } else { u64::MAX };
    if reader.rate() == rate {
        return read_ahead(reader, lead_in, on_samples);
    }
    let (mut resampler, mut resampled) = (Resampler::new(reader.rate(), rate)?, Vec::new());
    read_ahead(reader, lead_in, |samples| {
        resampler.push(samples, &mut resampled)?;
        on_samples(&resampled).map(|()| resampled.clear())
    })?;
    resampler.finish(&mut resampled)?;
    on_samples(&resampled)
}

fn read_ahead(reader: &mut Reader, lead_in: u64, mut on_samples: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
    let mut read = 0;
    while read < lead_in {
        let Some(samples) = reader.next_piece()? else { return Ok(()) };
        read += samples.len() as u64;
        on_samples(samples)?;
    }
    let (mut current, mut next, mut has_more) = (Vec::new(), Vec::new(), Ok(true));
    while let Ok(true) = has_more {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| has_more = fill(reader, &mut next));
            on_samples(&current)
        })?;
        swap(&mut current, &mut next);
    }
    has_more?;
    on_samples(&current)
}

/// Tells whether more may follow.
fn fill(reader: &mut Reader, batch: &mut Vec<f32>) -> Result<bool> {
    batch.clear();
    while batch.len() < BATCH {
        let Some(samples) = reader.next_piece()? else { return Ok(false) };
        batch.extend_from_slice(samples);
    }
    Ok(true)
}
