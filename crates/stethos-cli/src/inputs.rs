//! Arguments that several commands share, and the clips that they name.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use stethos::audio::{self, DateOrder, LogOptions, Moment, UtcOffset};
use stethos::denoise::Gain;
use stethos::{ActivityLog, Channel, Clip, Denoiser, Files, find_files};

use crate::console::Console;

/// What is known about the clips, beside their sound.
#[derive(Debug, Default, clap::Args)]
pub(crate) struct Annotations {
    /// When the machine ran: a CSV of file,start,end or time,state, an Audacity label track, or a folder
    /// of logs named like the recordings
    #[arg(long, value_name = "LOG")]
    pub(crate) activity: Option<PathBuf>,
    /// The section of all these clips [default: from a DCASE name, else the folder]
    #[arg(long, value_name = "NAME")]
    pub(crate) section: Option<String>,
    #[command(flatten)]
    clock: LogClock,
    /// Read for the first files asked about, so that a log of one recording is not taken for another's.
    #[arg(skip)]
    log: OnceLock<Option<ActivityLog>>,
}

impl Annotations {
    pub(crate) fn new(activity: Option<PathBuf>, section: Option<String>, clock: LogClock) -> Self {
        Self { activity, section, clock, log: OnceLock::new() }
    }

    /// The files as clips. Those that the log lacks are reported and left out.
    pub(crate) fn clips(&self, files: &Files, console: &Console) -> Result<Vec<Clip>> {
        let log = match self.log.get() {
            Some(log) => log,
            None => self.clock.read(self.activity.as_deref(), files).map(|log| self.log.get_or_init(|| log))?,
        };
        let clip = |path: &Path| {
            let mut clip = Clip::file(path);
            if let Some(log) = log {
                clip = clip.with_activity(log.activity(path).map_err(|error| console.fail(&error)).ok()?);
            }
            Some(self.section.iter().fold(clip, Clip::with_section))
        };
        Ok(files.paths().filter_map(clip).collect())
    }
}

/// What places a log's dates and times in the recordings.
#[derive(Debug, Default, clap::Args)]
pub(crate) struct LogClock {
    /// When the one recording began, such as 2027-03-04T08:00:00, for a log that goes by the clock
    /// [default: from each recording's broadcast-WAV header]
    #[arg(long, value_name = "TIME", requires = "activity")]
    start: Option<Moment>,
    /// Whether 03/04/2027 in the log is day/month/year or month/day/year [default: as its other dates are]
    #[arg(long, value_name = "ORDER", requires = "activity", ignore_case = true,
          value_parser = PossibleValuesParser::new(["dmy", "mdy"]).map(parse_date_order))]
    date_order: Option<DateOrder>,
    /// The offset from UTC, such as +01:00, of the times that state none, if others do
    #[arg(long, value_name = "OFFSET", requires = "activity", allow_hyphen_values = true)]
    utc_offset: Option<UtcOffset>,
}

fn parse_date_order(name: String) -> DateOrder {
    if name.eq_ignore_ascii_case("dmy") { DateOrder::DayFirst } else { DateOrder::MonthFirst }
}

impl LogClock {
    pub(crate) fn options(&self) -> LogOptions {
        let mut options = LogOptions::default();
        (options.start, options.date_order, options.utc_offset) = (self.start, self.date_order, self.utc_offset);
        options
    }

    /// The log of these files, if there is one.
    pub(crate) fn read(&self, log: Option<&Path>, files: &Files) -> Result<Option<ActivityLog>> {
        Ok(log.map(|log| ActivityLog::read_for(log, files.paths(), self.options())).transpose()?)
    }

    /// The flag that gets a user past an error in a log.
    pub(crate) fn hint(error: &audio::Error) -> Option<&'static str> {
        Some(match error {
            audio::Error::AmbiguousDate { .. } => "pass --date-order dmy or --date-order mdy",
            audio::Error::MixedZones { .. } => "pass --utc-offset",
            audio::Error::UnknownStart { .. } => "pass them with --start",
            audio::Error::AmbiguousTimes { .. } | audio::Error::SpanOutsideClip { .. } => {
                "if they are times of day, pass the recording's --start"
            }
            _ => return None,
        })
    }
}

/// Searches the inputs and reports those that cannot be searched.
pub(crate) fn find(inputs: &[PathBuf], console: &Console) -> Result<Files> {
    let mut files = find_files(inputs);
    let last = if files.paths().len() == 0 { files.errors.pop() } else { None };
    files.errors.iter().for_each(|error| console.fail(error));
    if let Some(error) = last {
        bail!(error);
    }
    if files.ignored > 0 {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (clips, others) = (counted(files.paths().len(), "clip"), counted(files.ignored, "other file"));
        console.note(format_args!("note: found {clips}, and skipped {others}: not named as audio or .npy"));
    }
    Ok(files)
}

/// Like [`find`], without a data set's faulty and test clips.
pub(crate) fn find_healthy(inputs: &[PathBuf], console: &Console) -> Result<Files> {
    let mut files = find(inputs, console)?;
    if let dropped @ [first, ..] = &files.drop_test_material()[..] {
        console.note(format_args!(
            "note: left out {} files that are named as faulty or test clips, such as {}; to learn from one, give it by name",
            dropped.len(),
            first.display()
        ));
    }
    Ok(files)
}

#[derive(Debug, Default, clap::Args)]
pub(crate) struct ChannelChoice {
    /// The channel to listen to, counted from 1, or `mean` for the mean of all
    #[arg(long, value_name = "N|mean", default_value = "1", value_parser = parse_channel)]
    pub(crate) channel: Channel,
}

fn parse_channel(text: &str) -> Result<Channel, &'static str> {
    if text.eq_ignore_ascii_case("mean") {
        return Ok(Channel::Mean);
    }
    let index = text.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    index.map(Channel::Index).ok_or("expected `mean`, or a number from 1")
}

#[derive(Debug, Default, clap::Args)]
pub(crate) struct GainChoice {
    /// How the denoiser turns its estimate into a gain [default: mmse-lsa]
    #[arg(long, value_parser = PossibleValuesParser::new(Gain::NAMED.map(|(name, _)| name)).try_map(parse_gain))]
    gain: Option<Gain>,
}

fn parse_gain(name: String) -> Result<Gain, &'static str> {
    Gain::from_name(&name).ok_or("no such gain")
}

impl GainChoice {
    /// The denoiser in a file, or the classical one.
    pub(crate) fn denoiser(&self, name: &Path) -> Result<Denoiser> {
        let denoiser = if name == "classical" { Denoiser::classical() } else { Denoiser::load(name)? };
        Ok(self.gain.into_iter().fold(denoiser, Denoiser::with_gain))
    }
}

/// A number above zero.
pub(crate) fn positive(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&value: &f32| value > 0.0 && value.is_finite()).ok_or("expected a number above 0")
}

/// A whole number above zero.
pub(crate) fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number from 1")
}
