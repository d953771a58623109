use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{MAX_AMPLITUDE, MAX_CHANNELS, MAX_SAMPLES_IN_MEMORY, Moment, SAMPLE_RATES};

/// The result of an operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where the data of an [`Error`] came from. It is displayed as the start of the message.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Origin {
    /// The caller passed it in.
    #[default]
    Memory,
    /// A file.
    File(PathBuf),
    /// A row of an on/off log.
    Row {
        /// The log's file.
        log: PathBuf,
        /// The row's line, counted from 1.
        line: usize,
    },
}

impl From<&Path> for Origin {
    fn from(path: &Path) -> Self {
        Self::File(path.to_owned())
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => Ok(()),
            Self::File(path) => write!(formatter, "{}: ", path.display()),
            Self::Row { log, line } => write!(formatter, "{}, line {line}: ", log.display()),
        }
    }
}

/// Why a recording or an on/off log could not be used.
///
/// Fields count channels from 0 and messages count them from 1. Times are in seconds.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("{origin}{cause}")]
    Io { origin: Origin, cause: io::Error },

    #[error("{origin}not a WAV, FLAC, MP3, Ogg Vorbis, M4A or AIFF file")]
    NotAudio { origin: Origin },

    #[error("{origin}the stream does not start with a WAV header")]
    NotWavStream { origin: Origin },

    #[error("{origin}unsupported format ({format}); convert it to PCM WAV or FLAC")]
    Unsupported { origin: Origin, format: String },

    #[error("{origin}the file is damaged: {reason}")]
    Damaged { origin: Origin, reason: String },

    #[error("{origin}the recording holds no samples")]
    Empty { origin: Origin },

    #[error("{origin}a sample rate of {rate} Hz is outside {} to {} Hz", SAMPLE_RATES.start(), SAMPLE_RATES.end())]
    InvalidRate { origin: Origin, rate: u32 },

    #[error("{origin}the recording has {channels} channels; expected 1 to {MAX_CHANNELS}")]
    InvalidChannelCount { origin: Origin, channels: usize },

    #[error("{samples} samples do not divide into {channels} channels")]
    UnevenChannels { samples: usize, channels: usize },

    #[error("{origin}the sample at {seconds:.3} s is {value:e}; expected a finite number within ±{MAX_AMPLITUDE:e}")]
    InvalidSample { origin: Origin, seconds: f64, value: f32 },

    #[error("{origin}too long to hold in memory (over {MAX_SAMPLES_IN_MEMORY} samples)")]
    TooLong { origin: Origin },

    #[error("{origin}there is no channel {}; the recording has {channels}", channel.saturating_add(1))]
    NoSuchChannel { origin: Origin, channel: usize, channels: usize },

    #[error("{origin}channel {} is all zeros, but channel {} has sound", channel + 1, live + 1)]
    DeadChannel { origin: Origin, channel: usize, live: usize },

    #[error("resampling failed: {reason}")]
    Resampling { reason: String },

    #[error("there is no noise to mix in")]
    NoNoise,

    #[error("{name}: the noise is silent, so no gain brings it to a signal-to-noise ratio")]
    SilentNoise { name: String },

    #[error("{name}: the noise holds NaN or infinity")]
    NonFiniteNoise { name: String },

    #[error(transparent)]
    Table(#[from] stethos_table::Error),

    #[error("{origin}the span ends at {end} s, before its start at {start} s; swap or correct them")]
    ReversedSpan { origin: Origin, start: f64, end: f64 },

    #[error("{origin}the span from {start} to {end} s is not within any clip; count seconds from the clip's start")]
    InvalidSpan { origin: Origin, start: f64, end: f64 },

    #[error(
        "{origin}the span ends at {end} s, but the clip lasts {clip_seconds:.3} s; count seconds from the clip's start"
    )]
    SpanOutsideClip { origin: Origin, end: f64, clip_seconds: f64 },

    #[error("{origin}one row says that the machine never ran in {file} and another that it did; remove one")]
    ContradictoryRows { origin: Origin, file: String },

    #[error(
        "{origin}no row for {file}; add `{name},START,END` for each span in which the machine ran, or `{name},,` if it never did"
    )]
    NotInLog { origin: Origin, file: PathBuf, name: String },

    #[error("{file}: the name is not Unicode, so a log cannot hold it; rename the file")]
    NonUnicodeName { file: PathBuf },

    #[error(
        "{origin}not an on/off log; expected a header with the columns start and end, or time and state, or an Audacity label track"
    )]
    UnknownLog { origin: Origin },

    #[error("{origin}the log has no rows")]
    EmptyLog { origin: Origin },

    #[error(
        "{origin}the log has neither a file column nor dates, so it can be about one recording only; give that one alone, add the column, or give a folder of logs named like the recordings"
    )]
    NoFileColumn { origin: Origin },

    #[error("{file}: it has no log; expected {track}")]
    NoTrack { file: PathBuf, track: PathBuf },

    #[error("{track}: it fits both {first} and {second}; put the logs in subfolders named like theirs")]
    SharedTrack { track: PathBuf, first: PathBuf, second: PathBuf },

    #[error("{origin}the run has no end, yet a later one follows; add its end")]
    UnendedRun { origin: Origin },

    #[error("{origin}another row gives the opposite state at the same time; remove one, or sort the rows")]
    ContradictoryStates { origin: Origin },

    #[error("{origin}the span ends before it starts; correct it, or if it passes midnight, give both times a date")]
    ReversedTimes { origin: Origin },

    #[error("{text:?} is not {expected}")]
    InvalidTime { text: String, expected: &'static str },

    #[error(
        "{origin}{text:?} may have its day or its month first, and no other row settles it; say which, or write the year first"
    )]
    AmbiguousDate { origin: Origin, text: String },

    #[error(
        "{origin}the times may be times of day or count from the start of {file}, which began at {start}; give them dates, or write them as seconds"
    )]
    AmbiguousTimes { origin: Origin, file: PathBuf, start: Moment },

    #[error("{origin}only one of {one} and {other} states its offset from UTC; give the other's too")]
    MixedZones { origin: Origin, one: Moment, other: Moment },

    #[error(
        "{origin}the log goes by the clock, but no broadcast-WAV header gives the date and time at which {file} began"
    )]
    UnknownStart { origin: Origin, file: PathBuf },

    #[error(
        "one start was given for {recordings} recordings; give one recording, or let their broadcast-WAV headers tell"
    )]
    SharedStart { recordings: usize },

    #[error("{origin}{file} lasts past midnight, so the log's times need dates")]
    PastMidnight { origin: Origin, file: PathBuf },

    #[error(
        "{origin}{file} began at {start}, and lies wholly before or after the log's rows; check both clocks and their zones, or export a longer log"
    )]
    OutsideLog { origin: Origin, file: PathBuf, start: Moment },
}

impl Error {
    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        Self::Io { origin: path.into(), cause }
    }

    pub(crate) fn damaged(path: &Path, reason: impl Into<String>) -> Self {
        Self::Damaged { origin: path.into(), reason: reason.into() }
    }

    pub(crate) fn unsupported(path: &Path, format: impl Into<String>) -> Self {
        Self::Unsupported { origin: path.into(), format: format.into() }
    }
}
