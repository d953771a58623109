use crate::event::Listener;
use crate::{Event, FrontEnd, Result};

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
    pub(crate) listener: Listener,
}

impl Training {
    /// Passes an event to the caller. Fails with [`Error::Cancelled`](crate::Error::Cancelled) if
    /// the caller wants to stop.
    pub fn report(&self, event: Event) -> Result<()> {
        self.listener.tell(event)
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
