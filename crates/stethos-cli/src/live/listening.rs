//! Recording a live source for a while, to learn from it.

use std::path::Path;

use anyhow::{Result, bail};
use stethos::audio::{WavEncoding, WavWriter};

use super::source::{Message, Source};
use crate::console::Console;

/// Writes up to `seconds` of the source to a WAV file.
pub(crate) fn record(mut source: Source, seconds: f64, path: &Path, console: &Console) -> Result<()> {
    let wait = || {
        console.note("note: no sound is coming");
        Ok(())
    };
    let Some(rate) = source.start(wait)? else { bail!("stopped, so no model was written") };
    let (mut writer, wanted) =
        (WavWriter::create(path, rate, WavEncoding::Float32)?, (seconds * f64::from(rate)) as u64);
    let (mut taken, mut gaps) = (0, 0);
    while taken < wanted
        && let Some(message) = source.next()
    {
        match message {
            Message::Samples(mut samples) => {
                samples.truncate(usize::try_from(wanted - taken).unwrap_or(usize::MAX));
                writer.write(&samples)?;
                taken += samples.len() as u64;
                console.progress("listening", taken / u64::from(rate), wanted / u64::from(rate));
            }
            Message::Gap => gaps += 1,
            Message::Failed(error) => return Err(error),
            Message::Note(note) => console.note(format_args!("note: {note}")),
            Message::Lost => wait()?,
            Message::Started(_) => {}
        }
    }
    if source.was_stopped() {
        bail!("stopped, so no model was written");
    }
    if taken < wanted {
        console.note(format_args!("note: the sound ended after {} s", taken / u64::from(rate)));
    }
    if gaps > 0 {
        console
            .note(format_args!("note: samples were lost {gaps} times; the model takes those jumps for healthy sound"));
    }
    Ok(writer.finish().map(drop)?)
}
