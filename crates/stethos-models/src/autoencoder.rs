//! The dense autoencoder that has been the DCASE baseline since 2020.

use stethos_nn::{Architecture, Loss, Recipe, Result};

/// The frames that the baseline joins into one input.
pub const FRAMES: usize = 5;

const HIDDEN: [usize; 9] = [128, 128, 128, 128, 8, 128, 128, 128, 128];

/// The baseline's training.
pub const RECIPE: Recipe = Recipe { epochs: 100, batch: 512, shard: 128, ..Recipe::new(Loss::SquaredError) };

/// The output starts at 0 dB, and takes about this many steps to come down to real levels. Until
/// then a louder clip is rebuilt better, and a fault can score lower than healthy sound.
const FEWEST_STEPS: usize = 1500;

/// [`RECIPE`], with more epochs where so few `windows` would leave the network untrained.
pub fn recipe_for(windows: usize) -> Recipe {
    Recipe { epochs: RECIPE.epochs.max(FEWEST_STEPS.div_ceil(windows.div_ceil(RECIPE.batch).max(1))), ..RECIPE }
}

/// Rebuilds `frames` frames of `bands` values through a bottleneck of eight.
pub fn architecture(frames: usize, bands: usize) -> Result<Architecture> {
    let input = Architecture::for_windows(frames, bands).flatten();
    let outputs = input.channels();
    let hidden = HIDDEN.iter().fold(input, |layers, &width| layers.dense(width).bias().batch_norm().relu());
    hidden.dense(outputs).bias().build()
}

#[cfg(test)]
mod tests {
    #[test]
    fn has_as_many_parameters_as_the_keras_baseline() {
        let architecture = super::architecture(super::FRAMES, 128).unwrap();
        assert_eq!((architecture.parameters(), architecture.stored_values()), (267_928, 269_992));
    }
}
