//! The built-in methods. Each can also be chosen by its name.

#[cfg(feature = "networks")]
mod activity;
#[cfg(feature = "networks")]
mod activity_embedding;
#[cfg(feature = "networks")]
mod autoencoder;
#[cfg(feature = "networks")]
mod classifier;
mod ensemble;
#[cfg(feature = "networks")]
mod mobilenet;
#[cfg(feature = "networks")]
mod mobilenet_embedding;
#[cfg(feature = "networks")]
mod network;
#[cfg(feature = "networks")]
mod outlier_detectors;
mod profile;
#[cfg(feature = "networks")]
mod section_mixing;

pub use ensemble::Ensemble;
pub use profile::Profile;
#[cfg(feature = "networks")]
pub use {
    activity::ActivityError,
    activity_embedding::ActivityEmbedding,
    autoencoder::Autoencoder,
    mobilenet::MobileNet,
    mobilenet_embedding::MobileNetEmbedding,
    outlier_detectors::{EmbeddingAutoencoder, Gmm, OutlierDetector},
};

use crate::AnyMethod;

/// The name of the method that is used unless another is chosen.
pub const DEFAULT: &str = "profile";

pub(crate) fn built_in() -> Vec<AnyMethod> {
    #[cfg(not(feature = "networks"))]
    let networks = [];
    #[cfg(feature = "networks")]
    let networks = [
        AnyMethod::new(Autoencoder::ALL_FRAMES),
        AnyMethod::new(Autoencoder::ACTIVE_FRAMES),
        AnyMethod::new(ActivityError),
        AnyMethod::new(ActivityEmbedding::new(Gmm::default())),
        AnyMethod::new(ActivityEmbedding::new(EmbeddingAutoencoder)),
        AnyMethod::new(MobileNet::BASELINE),
        AnyMethod::new(MobileNet::MIXED),
        AnyMethod::new(MobileNetEmbedding),
    ];
    std::iter::once(AnyMethod::new(Profile)).chain(networks).collect()
}
