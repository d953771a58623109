use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use stethos::{Channel, Detector};

use super::Format;
use crate::table::write_table;

#[derive(Debug, clap::Args)]
pub(crate) struct Inspect {
    /// A model written by `fit`
    model: PathBuf,
    /// How to print it
    #[arg(long, default_value = "table")]
    format: Format,
}

impl Inspect {
    pub(super) fn run(self) -> Result<()> {
        let detector = Detector::load(&self.model)?;
        let (front_end, settings) = (detector.front_end(), detector.front_end().settings());
        let model = |(scope, calibration)| -> Result<Value> {
            let mut model = serde_json::to_value(scope)?;
            for (name, value) in entries(&serde_json::to_value(calibration)?) {
                model[name] = value.clone();
            }
            Ok(model)
        };
        let description = json!({
            "method": detector.method(),
            "seed": detector.seed(),
            "sample_rate": settings.sample_rate,
            "channel": match front_end.channel() {
                Channel::Index(index) => json!(index.saturating_add(1)),
                Channel::Mean => json!("mean"),
            },
            "denoiser": front_end.denoiser().map(ToString::to_string),
            "fft_size": settings.fft_size,
            "hop": settings.hop,
            "bands": settings.bands,
            "window_seconds": (detector.window_seconds() * 1e3).round() / 1e3,
            "models": detector.calibrations().map(model).collect::<Result<Vec<_>>>()?,
        });
        match self.format {
            Format::Json => writeln!(io::stdout(), "{description:#}")?,
            Format::Table => write_table(&mut io::stdout(), &rows(&description))?,
        }
        Ok(())
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn rows(object: &Value) -> Vec<Vec<String>> {
    let row = |(name, value): (&String, &Value)| match value {
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Array(members) => members.iter().flat_map(rows).collect(),
        _ => vec![vec![name.replace('_', " "), value.as_str().map_or_else(|| value.to_string(), str::to_owned)]],
    };
    entries(object).flat_map(row).collect()
}
