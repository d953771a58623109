//! Saving and loading a [`Detector`].

#[cfg(feature = "networks")]
pub(crate) mod checkpoint;
pub(crate) mod container;
mod state;

use std::path::Path;

pub use container::FORMAT_VERSION;
use serde::{Deserialize, Serialize};
pub use state::State;
use stethos_features::MelSettings;

use crate::detector::Calibrated;
use crate::{
    AnyMethod, Calibration, Channel, Denoiser, Detector, Device, Error, FrontEnd, Registry, Result, Scope, denoiser,
};

const KIND: &str = "detector";
/// Far above the ten seconds that fitting gives.
const MAX_WINDOW_FRAMES: usize = 1 << 14;

#[derive(Serialize, Deserialize)]
struct Header {
    method: String,
    seed: u64,
    sample_rate: u32,
    fft_size: usize,
    hop: usize,
    bands: usize,
    /// From 0, or `None` for the mean of all.
    channel: Option<usize>,
    denoiser: Option<denoiser::Header>,
    window_frames: usize,
    models: Vec<ModelHeader>,
}

#[derive(Serialize, Deserialize)]
struct ModelHeader {
    #[serde(flatten)]
    scope: Scope,
    #[serde(flatten)]
    calibration: Calibration,
}

impl Detector {
    /// Writes all that scoring needs to one safetensors file. If that fails, an existing file stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (header, state) = self.parts()?;
        container::write(path.as_ref(), KIND, &header, &state)
    }

    /// Reads a model of a built-in method. Loading runs no code from the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Registry::default())
    }

    /// Reads a model of any method in `registry`.
    pub fn load_with(path: impl AsRef<Path>, registry: &Registry) -> Result<Self> {
        container::read(path.as_ref(), KIND, |header, state| {
            Self::restore(header, &state, |name| registry.method(name))
        })
    }

    /// The bytes that [`Detector::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (header, state) = self.parts()?;
        container::encode(KIND, &header, &state)
    }

    /// [`Detector::load`] from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (header, state) = container::decode(bytes, KIND)?;
        Self::restore(header, &state, |name| Registry::default().method(name))
    }

    /// Moves the detector's networks to another device. A loaded detector is on the CPU.
    pub fn on(self, device: Device) -> Result<Self> {
        if device == self.device {
            return Ok(self);
        }
        device.check()?;
        let (header, state) = self.parts()?;
        Self::restore(header, &state.on(device), |_| Ok(self.method))
    }

    fn parts(&self) -> Result<(Header, State)> {
        let MelSettings { sample_rate, fft_size, hop, bands } = self.front_end.settings();
        let (mut state, mut models) = (State::default(), Vec::new());
        for (index, (scope, model)) in self.models.iter().enumerate() {
            let own = State::default().with_f64s("held_out", &*model.held_out);
            state = state.with_child(index, own.with_child("model", self.method.save(&model.model)?));
            models.push(ModelHeader { scope: scope.clone(), calibration: model.calibration.clone() });
        }
        let channel = match self.front_end.channel() {
            Channel::Index(index) => Some(index),
            Channel::Mean => None,
        };
        if let Some(denoiser) = self.front_end.denoiser() {
            state = state.with_child("denoiser", denoiser.state()?);
        }
        let denoiser = self.front_end.denoiser().map(Denoiser::header);
        let header = Header {
            method: self.method(),
            seed: self.seed,
            sample_rate,
            fft_size,
            hop,
            bands,
            channel,
            denoiser,
            window_frames: self.window,
            models,
        };
        Ok((header, state))
    }

    fn restore(header: Header, state: &State, named: impl FnOnce(&str) -> Result<AnyMethod>) -> Result<Self> {
        let Header { method, seed, sample_rate, fft_size, hop, bands, channel, denoiser, window_frames, models } =
            header;
        let method = named(&method)?;
        if models.is_empty() || !(method.needs().frames.max(2)..=MAX_WINDOW_FRAMES).contains(&window_frames) {
            return Err(Error::damaged("it has no model, or an impossible window"));
        }
        let settings = MelSettings { sample_rate, fft_size, hop, bands };
        let denoiser = denoiser.map(|header| Denoiser::restore(header, &state.child("denoiser"))).transpose()?;
        let front_end =
            FrontEnd::new(settings, channel.map_or(Channel::Mean, Channel::Index))?.with_denoiser(denoiser)?;
        let restore = |(index, ModelHeader { scope, calibration })| {
            let model = method.load(&state.child(format!("{index}.model")), bands)?;
            let held_out = state.f64s(&format!("{index}.held_out"))?.to_vec();
            Ok((scope, Calibrated { model, calibration, held_out }))
        };
        let models = models.into_iter().enumerate().map(restore).collect::<Result<_>>()?;
        Ok(Self { front_end, method, window: window_frames, seed, device: state.device(), models })
    }
}
