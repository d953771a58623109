//! Arguments that several commands share, and the clips that they name.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use stethos::denoise::Gain;
use stethos::{ActivityLog, Channel, Clip, Denoiser, Files, find_files};

use crate::console::Console;

/// What is known about the clips, beside their sound.
#[derive(Debug, Default, clap::Args)]
pub(crate) struct Annotations {
    /// When the machine ran: a CSV of file,start,end in seconds, with paths relative to it
    #[arg(long, value_name = "LOG")]
    pub(crate) activity: Option<PathBuf>,
    /// The section of all these clips [default: from a DCASE name, else the folder]
    #[arg(long, value_name = "NAME")]
    pub(crate) section: Option<String>,
}

impl Annotations {
    /// The files as clips. Those that the log lacks are reported and left out.
    pub(crate) fn clips(&self, files: &Files, console: &Console) -> Result<Vec<Clip>> {
        let log = self.activity.as_ref().map(ActivityLog::read).transpose()?;
        let clip = |path: &Path| {
            let mut clip = Clip::file(path);
            if let Some(log) = &log {
                clip = clip.with_activity(log.activity(path).map_err(|error| console.fail(&error)).ok()?);
            }
            Some(self.section.iter().fold(clip, Clip::with_section))
        };
        Ok(files.paths().filter_map(clip).collect())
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
