//! MobileNetV2 at width 0.5, laid out as Keras has it.
//!
//! The baseline copies the spectrogram into three equal channels. Three kernels on equal inputs are
//! one kernel, so the stem here reads one channel and has 288 weights fewer.

use stethos_nn::{Architecture, Builder, Loss, Recipe, Result};

/// The frames in a window.
pub const FRAMES: usize = 64;

const STEM: usize = 16;
const EXPANSION: usize = 6;
const EMBEDDING: usize = 1280;

/// Runs of blocks, as (output channels, blocks, stride of the first block).
const STAGES: [(usize, usize, usize); 6] = [(16, 2, 2), (16, 3, 2), (32, 4, 2), (48, 3, 1), (80, 3, 2), (160, 1, 1)];

/// The training of the DCASE 2021 baseline.
pub const RECIPE: Recipe = Recipe { epochs: 20, learning_rate: 1e-5, ..Recipe::new(Loss::CrossEntropy) };

/// Gives a logit for each class. Without its head it gives an embedding of 1,280 values.
pub fn architecture(bands: usize, classes: usize) -> Result<Architecture> {
    let stem = Architecture::for_windows(FRAMES, bands).image_conv(STEM, 2).batch_norm().relu6();
    let mut layers = filter_and_project(stem, 1, 8);
    for (outputs, blocks, stride) in STAGES {
        layers = block(layers, stride, outputs);
        for _ in 1..blocks {
            layers = layers.residual(|branch| block(branch, 1, outputs));
        }
    }
    layers.dense(EMBEDDING).batch_norm().relu6().global_mean().dense(classes).bias().build()
}

fn block(layers: Builder, stride: usize, outputs: usize) -> Builder {
    let expanded = EXPANSION * layers.channels();
    filter_and_project(layers.dense(expanded).batch_norm().relu6(), stride, outputs)
}

fn filter_and_project(layers: Builder, stride: usize, outputs: usize) -> Builder {
    layers.depthwise(stride).batch_norm().relu6().dense(outputs).batch_norm()
}

#[cfg(test)]
mod tests {
    #[test]
    fn has_the_parameters_of_keras_less_the_folded_channels() {
        let folded = 2 * 9 * super::STEM;
        for (classes, keras) in [(3, 710_067), (6, 713_910)] {
            assert_eq!(super::architecture(128, classes).unwrap().stored_values(), keras - folded);
        }
    }
}
