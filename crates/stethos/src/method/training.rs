use std::any::Any;
use std::sync::{Arc, Mutex};

use crate::event::Listener;
use crate::{Device, Event, FrontEnd, Result};

/// The user's settings for a fit, and the way to report on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// The source of all chance.
    pub seed: u64,
    /// Replaces the method's own number of epochs.
    pub epochs: Option<usize>,
    /// Replaces the method's own learning rate.
    pub learning_rate: Option<f32>,
    /// Replaces the ε that the method `activity` has in an ensemble.
    pub epsilon: Option<f64>,
    /// How the excerpts were made.
    pub front_end: FrontEnd,
    /// Where networks are trained.
    pub device: Device,
    pub(crate) listener: Listener,
    #[cfg(feature = "networks")]
    pub(crate) checkpoints: Option<Arc<dyn stethos_nn::Checkpoints>>,
    /// What the members of an ensemble have in common. They all learn from the same excerpts.
    #[cfg_attr(not(feature = "networks"), expect(dead_code, reason = "only networks are worth sharing"))]
    pub(crate) common: Option<Arc<Mutex<Vec<Part>>>>,
}

type Part = Arc<dyn Any + Send + Sync>;

impl Training {
    /// Passes an event to the caller. Fails with [`Error::Cancelled`](crate::Error::Cancelled) if
    /// the caller wants to stop.
    pub fn report(&self, event: Event) -> Result<()> {
        self.listener.tell(event)
    }

    /// The defaults.
    pub(crate) fn new(front_end: FrontEnd, seed: u64, listener: Listener) -> Self {
        Self {
            seed,
            epochs: None,
            learning_rate: None,
            epsilon: None,
            front_end,
            device: Device::Cpu,
            listener,
            #[cfg(feature = "networks")]
            checkpoints: None,
            common: None,
        }
    }

    pub(crate) fn for_ensemble(&self) -> Self {
        Self { common: Some(Arc::default()), ..self.clone() }
    }

    /// Fits a part, unless another member of the ensemble has fitted one of that type.
    #[cfg(feature = "networks")]
    pub(crate) fn fit_once<T: Any + Send + Sync>(&self, fit: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let common = || self.common.as_ref().and_then(|common| common.lock().ok());
        if let Some(part) = common().and_then(|parts| parts.iter().find_map(|part| part.clone().downcast().ok())) {
            return Ok(part);
        }
        let part = Arc::new(fit()?);
        common().into_iter().for_each(|mut parts| parts.push(part.clone()));
        Ok(part)
    }

    pub(crate) fn quiet(&self) -> Self {
        Self { listener: self.listener.quiet(), ..self.clone() }
    }

    /// A generator for one purpose, so that draws for one do not shift those for another.
    #[cfg(feature = "networks")]
    pub(crate) fn random(&self, purpose: &str) -> impl rand::Rng + use<> {
        use rand::SeedableRng;

        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(xxhash_rust::xxh3::xxh3_64(purpose.as_bytes()));
        random
    }
}
