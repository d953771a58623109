use std::path::{Path, PathBuf};

use crate::decode::Decoder;
use crate::limits::check_length;
use crate::mono::MonoConverter;
use crate::{Channel, Error, Origin, Resampler, Result, Warning};

/// Reads a file as one signal, in pieces and in constant memory.
///
/// Some faults, such as a cut FLAC file or a dead channel, show only at the end. The pieces are
/// known to be right once [`next_piece`](Self::next_piece) has returned `None`.
#[derive(Debug)]
pub struct Reader {
    path: PathBuf,
    decoder: Decoder,
    converter: MonoConverter,
    rate: u32,
    piece: Vec<f32>,
    state: State,
}

#[derive(Debug, Clone, Copy)]
enum State {
    Reading,
    Finished,
    Failed,
}

impl Reader {
    /// Opens a file to read `channel` at `rate` Hz, or at the file's own rate if that is `None`.
    pub fn open(path: impl AsRef<Path>, channel: Channel, rate: Option<u32>) -> Result<Self> {
        let path = path.as_ref();
        let decoder = Decoder::open(path)?;
        let rate = rate.unwrap_or(decoder.rate());
        let resampler = Resampler::new(decoder.rate(), rate)?;
        let converter = MonoConverter::new(path.into(), channel, decoder.channels(), resampler)?;
        Ok(Self { path: path.to_owned(), decoder, converter, rate, piece: Vec::new(), state: State::Reading })
    }

    /// The next samples, at least one, or `None` at the end. After an error, every call fails.
    pub fn next_piece(&mut self) -> Result<Option<&[f32]>> {
        let mut piece = std::mem::take(&mut self.piece);
        piece.clear();
        while piece.is_empty() && self.append_block(&mut piece)? {}
        self.piece = piece;
        Ok((!self.piece.is_empty()).then_some(&self.piece))
    }

    /// All the samples that have not been read yet.
    pub fn read_to_end(&mut self) -> Result<Vec<f32>> {
        let origin = Origin::from(self.path.as_path());
        let mut samples = Vec::new();
        while self.append_block(&mut samples)? {
            check_length(&origin, samples.len())?;
        }
        Ok(samples)
    }

    /// The sample rate of the file, in Hz.
    pub fn source_rate(&self) -> u32 {
        self.decoder.rate()
    }

    /// The sample rate of the pieces, in Hz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The number of channels in the file.
    pub fn channels(&self) -> usize {
        self.decoder.channels()
    }

    /// Whether the file needs a codec, which makes it several times slower to read.
    pub fn is_compressed(&self) -> bool {
        self.decoder.is_compressed()
    }

    /// The length according to the header. It may be wrong, so use it for display only.
    pub fn seconds_hint(&self) -> Option<f64> {
        self.decoder.seconds_hint()
    }

    /// The faults found so far that do not keep the file from being read. Complete at the end.
    pub fn warnings(&self) -> &[Warning] {
        self.decoder.warnings()
    }

    /// Appends the output for one block of the file, which may be nothing. Returns whether more may follow.
    fn append_block(&mut self, output: &mut Vec<f32>) -> Result<bool> {
        match self.state {
            State::Finished => return Ok(false),
            State::Failed => {
                return Err(Error::damaged(&self.path, "reading it has already failed"));
            }
            // Stays so if a step below fails.
            State::Reading => self.state = State::Failed,
        }
        self.state = match self.decoder.next_block()? {
            Some(block) => self.converter.push(block, output).map(|()| State::Reading)?,
            None => self.converter.finish(output).map(|()| State::Finished)?,
        };
        Ok(matches!(self.state, State::Reading))
    }
}
