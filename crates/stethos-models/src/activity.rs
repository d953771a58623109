//! The activity detector of Nishida et al., "Anomalous Sound Detection Based on Machine Activity
//! Detection": it tells, for each frame of a short window, whether the machine runs.

use stethos_nn::{Architecture, Builder, Loss, Recipe, Result};

/// The paper's L: few enough frames that the task stays hard.
pub const FRAMES: usize = 5;
/// The size of a frame's embedding, which the paper leaves open.
pub const EMBEDDING: usize = 64;

const CHANNELS: usize = 32;
const BLOCKS: usize = 3;

/// The paper's 20 epochs of the loss of equation 4. The batch and the rate are this crate's choice.
pub const RECIPE: Recipe = Recipe { epochs: 20, batch: 64, shard: 8, ..Recipe::new(Loss::CrossEntropy) };

/// Gives two logits for each frame: stopped, then running. Without its head it gives the embeddings.
pub fn architecture(bands: usize, embedding: usize) -> Result<Architecture> {
    let block = |layers: Builder, _| layers.residual(|branch| branch.conv3x3().bias().relu().conv3x3().bias()).relu();
    let stem = Architecture::for_windows(FRAMES, bands).image_conv(CHANNELS, 1).bias().relu();
    let embeddings = (0..BLOCKS).fold(stem, block).dense_per_frame(embedding).bias();
    // Equation 3 has no bias.
    embeddings.dense(2).build()
}

#[cfg(test)]
mod tests {
    #[test]
    fn has_as_many_parameters_as_its_pytorch_twin() {
        let architecture = super::architecture(128, super::EMBEDDING).unwrap();
        assert_eq!((architecture.parameters(), architecture.output_length(super::FRAMES)), (318_144, 10));
    }
}
