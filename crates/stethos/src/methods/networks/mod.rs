//! The methods that train a network.

mod activity;
mod activity_embedding;
mod autoencoder;
mod classifier;
mod gaussians;
mod mahalanobis;
mod mobilenet;
mod mobilenet_embedding;
mod outlier_detectors;
mod section_mixing;
mod trained;

pub use activity::ActivityError;
pub use activity_embedding::ActivityEmbedding;
pub use autoencoder::Autoencoder;
pub use mahalanobis::SelectiveMahalanobis;
pub use mobilenet::MobileNet;
pub use mobilenet_embedding::MobileNetEmbedding;
pub use outlier_detectors::{EmbeddingAutoencoder, Gmm, OutlierDetector};

use crate::AnyMethod;

pub(super) fn all() -> [AnyMethod; 9] {
    [
        AnyMethod::new(Autoencoder::ALL_FRAMES),
        AnyMethod::new(SelectiveMahalanobis),
        AnyMethod::new(Autoencoder::ACTIVE_FRAMES),
        AnyMethod::new(ActivityError),
        AnyMethod::new(ActivityEmbedding::new(Gmm::default())),
        AnyMethod::new(ActivityEmbedding::new(EmbeddingAutoencoder)),
        AnyMethod::new(MobileNet::BASELINE),
        AnyMethod::new(MobileNet::MIXED),
        AnyMethod::new(MobileNetEmbedding),
    ]
}
