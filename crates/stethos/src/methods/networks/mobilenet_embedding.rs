use std::sync::Arc;

use stethos_models::mobilenet::{FRAMES, RECIPE};
use stethos_nn::{Frozen, Recipe};
use stethos_outliers::Gaussian;

use super::MobileNet;
use super::classifier::{Classifier, NEEDS, Schooling};
use super::gaussians::{load_gaussians, save_gaussians};
use super::trained::{map_all_windows, mean_row};
use crate::{Excerpt, Method, Needs, Result, Score, Stage, State, Training};

const SCHOOLING: Schooling = Schooling {
    recipe: Recipe { epochs: 8, learning_rate: 1e-3, anneals: true, ..RECIPE },
    validation: 0.0,
    ..MobileNet::MIXED.schooling()
};

/// `mobilenet-embedding`: the classifier of `mobilenet`, trained a hundred times faster, and scored
/// by the Mahalanobis distance of a clip's mean embedding from those of its section.
#[derive(Clone, Copy, Debug)]
pub struct MobileNetEmbedding;

#[derive(Debug)]
pub struct SectionGaussians {
    classifier: Classifier,
    embedder: Frozen,
    /// One for each section.
    gaussians: Vec<Gaussian>,
}

fn mean_embedding(embedder: &Frozen, excerpt: &Excerpt) -> Result<Vec<f32>> {
    Ok(mean_row(&map_all_windows(embedder, excerpt, |_, embedding| embedding.into())?))
}

impl Method for MobileNetEmbedding {
    type Features = Arc<Excerpt>;
    type Model = SectionGaussians;

    fn name(&self) -> String {
        "mobilenet-embedding".to_owned()
    }

    fn needs(&self) -> Needs {
        NEEDS
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features> {
        Ok(excerpt.clone())
    }

    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Self::Model> {
        let classifier = Classifier::fit(healthy, SCHOOLING, training)?;
        let embedder = classifier.trained.network.freeze_without_head()?;
        let embeddings =
            training.listener.map(Stage::Embedding, healthy, |excerpt| mean_embedding(&embedder, excerpt))?;
        let mut rows = vec![Vec::new(); classifier.sections.len()];
        for (excerpt, embedding) in healthy.iter().zip(embeddings) {
            rows[classifier.class(excerpt)?].extend(embedding);
        }
        let dimension = embedder.architecture().output_length(FRAMES);
        let gaussians = rows.iter().map(|rows| Gaussian::fit(rows, dimension)).collect::<Result<_, _>>()?;
        Ok(SectionGaussians { classifier, embedder, gaussians })
    }

    fn score(&self, model: &Self::Model, excerpt: &Self::Features) -> Result<Score> {
        let gaussian = &model.gaussians[model.classifier.class(excerpt)?];
        Ok(gaussian.distance(&mean_embedding(&model.embedder, excerpt)?).sqrt().into())
    }

    fn save(&self, model: &Self::Model) -> Result<State> {
        Ok(save_gaussians(model.classifier.save()?, &model.gaussians))
    }

    fn load(&self, state: &State, bands: usize) -> Result<Self::Model> {
        let classifier = Classifier::load(state, bands)?;
        let gaussians = load_gaussians(state, classifier.sections.len())?;
        Ok(SectionGaussians { embedder: classifier.trained.network.freeze_without_head()?, classifier, gaussians })
    }
}
