//! A microphone, through cpal, made to look like a pipe of 32-bit floats.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};
use stethos::Channel;
use stethos::audio::{Pcm, PipeReader};

/// How far the listener may fall behind before samples are dropped.
const RING_SECONDS: usize = 4;
const POLL: Duration = Duration::from_millis(20);

/// Each microphone's ID and name.
pub(crate) fn list() -> Result<Vec<Vec<String>>> {
    let row = |device: Device| Some(vec![device.id().ok()?.to_string(), device.description().ok()?.name().to_owned()]);
    Ok(cpal::default_host().input_devices()?.filter_map(row).collect())
}

pub(crate) struct Capture {
    samples: rtrb::Consumer<f32>,
    failures: Receiver<cpal::Error>,
    /// Raised when samples are lost. Nothing more enters the ring until it has run empty, so that the
    /// overrun is reported exactly where it happened.
    dropping: Arc<AtomicBool>,
    overrun: Arc<AtomicBool>,
    _stream: Stream,
}

/// Opens a microphone, and hands `relay` its samples and a flag that is raised when some are lost.
pub(super) fn listen(
    id: Option<&str>,
    channel: Channel,
    least_rate: u32,
    relay: impl FnOnce(PipeReader<Capture>, &AtomicBool) -> Result<()>,
) -> Result<()> {
    let host = cpal::default_host();
    let device = id.map_or_else(|| host.default_input_device(), |id| host.device_by_id(&id.parse().ok()?));
    let device = device.context("there is no such microphone; `stethos microphones` lists them")?;
    let cannot_open =
        |cause| anyhow!("the microphone cannot be opened: {cause}; `stethos microphones` lists the others");
    let usual = device.default_input_config().map_err(cannot_open)?;
    let config = StreamConfig { sample_rate: usual.sample_rate().max(least_rate), ..usual.config() };
    let (channels, rate, overrun) = (config.channels, config.sample_rate, Arc::new(AtomicBool::new(false)));
    let capture = match usual.sample_format() {
        SampleFormat::F32 => capture::<f32>,
        SampleFormat::I32 => capture::<i32>,
        SampleFormat::I24 => capture::<cpal::I24>,
        SampleFormat::I16 => capture::<i16>,
        other => bail!("the microphone gives samples of type {other}, which is not supported"),
    };
    let capture = capture(&device, config, overrun.clone()).map_err(cannot_open)?;
    relay(PipeReader::raw("the microphone", capture, Pcm::F32, channels, rate, channel)?, &overrun)
}

fn capture<T: SizedSample>(
    device: &Device,
    config: StreamConfig,
    overrun: Arc<AtomicBool>,
) -> Result<Capture, cpal::Error>
where
    f32: FromSample<T>,
{
    let (mut ring, samples) =
        rtrb::RingBuffer::new(RING_SECONDS * config.sample_rate as usize * usize::from(config.channels));
    let ((fail, failures), dropping) = (sync_channel(1), Arc::new(AtomicBool::new(false)));
    let (full, xrun) = (dropping.clone(), dropping.clone());
    // This runs on the audio thread, so it only fills the ring. Whole buffers are dropped, or channels would swap.
    let on_samples = move |data: &[T], _: &_| match ring.write_chunk_uninit(data.len()) {
        Ok(_) if full.load(SeqCst) => {}
        Ok(chunk) => drop(chunk.fill_from_iter(data.iter().map(|&sample| f32::from_sample_(sample)))),
        Err(_) => full.store(true, SeqCst),
    };
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun | ErrorKind::DeviceChanged => xrun.store(true, SeqCst),
        ErrorKind::RealtimeDenied => {}
        _ => drop(fail.try_send(error)),
    };
    let stream = device.build_input_stream(config, on_samples, on_error, None)?;
    stream.play()?;
    Ok(Capture { samples, failures, dropping, overrun, _stream: stream })
}

impl Read for Capture {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.samples.is_empty() {
            if self.dropping.load(SeqCst) && self.samples.is_empty() {
                self.overrun.store(true, SeqCst);
                self.dropping.store(false, SeqCst);
            }
            if let Ok(failure) = self.failures.recv_timeout(POLL) {
                return Err(io::Error::other(failure));
            }
        }
        let slots = buffer.as_chunks_mut().0.iter_mut();
        Ok(4 * slots.map_while(|slot| self.samples.pop().ok().map(|sample| *slot = sample.to_le_bytes())).count())
    }
}
