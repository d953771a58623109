use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use stethos::{Detector, Device};

#[derive(Debug, Default, clap::Args)]
pub(crate) struct DeviceChoice {
    /// Where networks run. cuda needs a build with that feature
    #[arg(long, default_value = "cpu", value_parser = PossibleValuesParser::new(["cpu", "cuda"]).try_map(|name| name.parse::<Device>()))]
    pub(crate) device: Device,
}

impl DeviceChoice {
    pub(crate) fn load(&self, model: &Path) -> stethos::Result<Detector> {
        Detector::load(model)?.on(self.device)
    }
}
