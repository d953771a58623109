//! A file, standard input or a microphone, read on a thread of its own, so that a silent pipe cannot
//! keep the program from noticing that, or from stopping.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use stethos::Channel;
use stethos::audio::{Pcm, PipeReader, Reader};

use super::microphone;

const QUEUED_PIECES: usize = 32;
const POLL: Duration = Duration::from_millis(100);
/// A source that sends nothing for this long counts as lost.
const PATIENCE: Duration = Duration::from_secs(5);

static IS_LISTENING: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Live sound")]
pub(crate) struct SourceOptions {
    /// Standard input holds samples without a header, in this encoding [default: it is a WAV stream]
    #[arg(long, value_name = "ENCODING")]
    raw: Option<Encoding>,
    /// The sample rate of raw input [default: 16000]
    #[arg(long, value_name = "HZ", requires = "raw")]
    raw_rate: Option<u32>,
    /// The channels in raw input [default: 1]
    #[arg(long, value_name = "N", requires = "raw")]
    raw_channels: Option<u16>,
    /// The microphone, as `stethos microphones` lists it [default: the system's]
    #[arg(long, value_name = "ID", conflicts_with = "raw")]
    microphone: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Encoding {
    S16le,
    S24le,
    S32le,
    F32le,
}

#[derive(Debug)]
pub(crate) enum Message {
    /// The first message: the sample rate.
    Started(u32),
    Samples(Vec<f32>),
    Gap,
    /// Nothing has come for a while, or an endless source has ended.
    Lost,
    Failed(anyhow::Error),
    Note(String),
}

/// Gives messages until the source ends, or Ctrl-C or SIGTERM arrives.
#[derive(Debug)]
pub(crate) struct Source(Receiver<Message>);

impl SourceOptions {
    /// `-` is standard input, and no input is the microphone.
    pub(crate) fn open(&self, input: Option<&Path>, channel: Channel, least_rate: u32) -> Result<Source> {
        let is_pipe = input.is_some_and(|input| input == "-");
        if is_pipe && std::io::stdin().is_terminal() {
            bail!("standard input is a terminal; pipe sound into it");
        }
        if self.raw.is_some() && !is_pipe || self.microphone.is_some() && input.is_some() {
            bail!("--raw goes with the input `-`, and --microphone with no input");
        }
        // Outside listening, the signals end the program as they always do.
        ctrlc::set_handler(|| {
            if !IS_LISTENING.swap(false, Relaxed) {
                std::process::exit(130);
            }
        })?;
        IS_LISTENING.store(true, Relaxed);
        let ((sender, receiver), options, input) =
            (sync_channel(QUEUED_PIECES), self.clone(), input.map(Path::to_owned));
        std::thread::spawn(move || {
            if let Err(error) = options.read(input, channel, least_rate, &sender) {
                // If nobody listens any more, that was the error.
                let _ = sender.send(Message::Failed(error));
            }
        });
        Ok(Source(receiver))
    }

    fn read(
        &self,
        input: Option<PathBuf>,
        channel: Channel,
        least_rate: u32,
        sender: &SyncSender<Message>,
    ) -> Result<()> {
        const STDIN: &str = "standard input";
        let (stdin, no_overrun) = (std::io::stdin().lock(), AtomicBool::new(false));
        match (input, self.raw) {
            (None, _) => microphone::listen(self.microphone.as_deref(), channel, least_rate, |reader, overrun| {
                relay(reader, overrun, sender)
            }),
            (Some(path), _) if path != Path::new("-") => play(&path, channel, sender),
            (_, None) => relay(PipeReader::wav(STDIN, stdin, channel)?, &no_overrun, sender),
            (_, Some(encoding)) => {
                let encoding = [Pcm::S16, Pcm::S24, Pcm::S32, Pcm::F32][encoding as usize];
                let (channels, rate) = (self.raw_channels.unwrap_or(1), self.raw_rate.unwrap_or(16_000));
                relay(PipeReader::raw(STDIN, stdin, encoding, channels, rate, channel)?, &no_overrun, sender)
            }
        }
    }
}

fn play(path: &Path, channel: Channel, sender: &SyncSender<Message>) -> Result<()> {
    let mut reader = Reader::open(path, channel, None)?;
    sender.send(Message::Started(reader.rate()))?;
    while let Some(samples) = reader.next_piece()? {
        sender.send(Message::Samples(samples.to_vec()))?;
    }
    Ok(reader
        .warnings()
        .iter()
        .try_for_each(|warning| sender.send(Message::Note(format!("{}: {warning}", path.display()))))?)
}

fn relay(mut reader: PipeReader<impl Read>, overrun: &AtomicBool, sender: &SyncSender<Message>) -> Result<()> {
    sender.send(Message::Started(reader.rate()))?;
    while let Some(samples) = reader.next_piece()? {
        if overrun.swap(false, Relaxed) {
            sender.send(Message::Gap)?;
        }
        sender.send(Message::Samples(samples.to_vec()))?;
    }
    if !reader.is_complete() {
        sender.send(Message::Lost)?;
    }
    Ok(())
}

impl Source {
    /// Whether Ctrl-C or SIGTERM has ended the listening.
    pub(crate) fn was_stopped(&self) -> bool {
        !IS_LISTENING.load(Relaxed)
    }

    /// Waits for the sample rate, and calls `on_silence` while the source is overdue. `None` if stopped first.
    pub(crate) fn start(&mut self, mut on_silence: impl FnMut() -> Result<()>) -> Result<Option<u32>> {
        for message in self {
            match message {
                Message::Started(rate) => return Ok(Some(rate)),
                Message::Failed(error) => return Err(error),
                _ => on_silence()?,
            }
        }
        Ok(None)
    }
}

impl Iterator for Source {
    type Item = Message;

    fn next(&mut self) -> Option<Message> {
        let since = Instant::now();
        while !self.was_stopped() {
            match self.0.recv_timeout(POLL) {
                Ok(message) => return Some(message),
                Err(RecvTimeoutError::Timeout) if since.elapsed() > PATIENCE => return Some(Message::Lost),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        None
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        IS_LISTENING.store(false, Relaxed);
    }
}
