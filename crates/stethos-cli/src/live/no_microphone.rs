//! Stands in for the microphone in a build that needs no system library.

use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail};
use stethos::Channel;
use stethos::audio::PipeReader;

const MISSING: &str = "this build cannot open a microphone. Pipe one in, which works at once: \
    `arecord -f S16_LE -r 48000 -t raw | stethos monitor MODEL - --raw s16le --raw-rate 48000`. \
    Or install ALSA's headers (libasound2-dev and pkg-config) and run \
    `cargo install --path crates/stethos-cli --features microphone`";

pub(crate) fn list() -> Result<Vec<Vec<String>>> {
    bail!(MISSING)
}

pub(super) fn listen(
    _: Option<&str>,
    _: Channel,
    _: u32,
    _: impl FnOnce(PipeReader<std::io::Empty>, &AtomicBool) -> Result<()>,
) -> Result<()> {
    bail!(MISSING)
}
