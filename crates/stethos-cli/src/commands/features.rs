use std::path::PathBuf;

use anyhow::Result;
use stethos::features::MelSettings;
use stethos::{Clip, FrontEnd};

use crate::console::Console;
use crate::inputs::{ChannelChoice, count};
use crate::outputs::prepare_data;

#[derive(Debug, clap::Args)]
pub(crate) struct Features {
    /// An audio file
    file: PathBuf,
    /// The file to write: 32-bit floats in dB, frames × bands
    #[arg(short, long, value_name = "OUT.npy")]
    output: PathBuf,
    /// The rate to resample to
    #[arg(long, value_name = "HZ", default_value_t = MelSettings::default().sample_rate)]
    sample_rate: u32,
    /// Mel bands [default: 128]
    #[arg(long, value_name = "N", value_parser = count)]
    bands: Option<usize>,
    #[command(flatten)]
    channel: ChannelChoice,
}

impl Features {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let settings = MelSettings::for_rate(self.sample_rate);
        let front_end = FrontEnd::new(
            MelSettings { bands: self.bands.unwrap_or(settings.bands), ..settings },
            self.channel.channel,
        )?;
        let (log_mel, warnings) = front_end.log_mel(&Clip::file(&self.file))?;
        console.warn(Some(&self.file), &warnings);
        prepare_data(&self.output, "npy", [self.file.as_path()])?;
        log_mel.write_npy(&self.output)?;
        console.note(format_args!(
            "Wrote {} frames of {} bands to {}",
            log_mel.frames(),
            log_mel.bands(),
            self.output.display()
        ));
        Ok(())
    }
}
