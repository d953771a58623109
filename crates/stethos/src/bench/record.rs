//! What a reader needs to repeat a run.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use stethos_eval::Layout;

use super::{Benchmark, Entrant};
use crate::{Error, Result};

/// The versions, settings, seeds and data of a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The version of stethos.
    pub version: &'static str,
    /// The processor family and the operating system.
    pub platform: String,
    /// The data set's layout.
    pub layout: Layout,
    /// For each machine's folder, a hash of its clips' names and bytes.
    pub data: BTreeMap<String, String>,
    /// In the order given.
    pub seeds: Vec<u64>,
    /// In the order given.
    pub methods: Vec<MethodRecord>,
}

/// How one method was run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MethodRecord {
    /// The method's name.
    pub method: String,
    /// That of a user's [own method](Benchmark::own_method).
    pub revision: Option<String>,
    /// The denoiser's description and checksum.
    pub denoiser: Option<String>,
    /// By name. Null stands for the method's own value.
    settings: BTreeMap<String, Value>,
}

impl Benchmark {
    pub(super) fn full_record(&self) -> Result<Record> {
        let machines = self.dataset.machines.iter().enumerate();
        Ok(Record {
            version: env!("CARGO_PKG_VERSION"),
            platform: format!("{} {}", std::env::consts::ARCH, std::env::consts::OS),
            layout: self.dataset.layout,
            data: machines
                .map(|(index, machine)| (machine.folder.clone(), format!("{:016x}", self.digest(index).hash)))
                .collect(),
            seeds: self.seeds.clone(),
            methods: self.entrants().iter().map(|entrant| self.method_record(entrant)).collect::<Result<_>>()?,
        })
    }

    pub(super) fn method_record(&self, entrant: &Entrant) -> Result<MethodRecord> {
        let settings = serde_json::to_value(self.settings_of(entrant)).and_then(serde_json::from_value);
        let settings = settings.map_err(Error::damaged)?;
        let denoiser = self
            .template
            .denoiser
            .as_ref()
            .map(|denoiser| Ok::<_, Error>(format!("{denoiser}, {}", denoiser.checksum()?)));
        Ok(MethodRecord {
            method: entrant.method.name(),
            revision: entrant.revision.clone(),
            denoiser: denoiser.transpose()?,
            settings,
        })
    }
}
