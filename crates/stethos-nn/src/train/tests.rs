//! The tuned layers against the plain form, and both against finite differences.

use std::ops::ControlFlow;

use approx::assert_abs_diff_eq;
use candle_core::{D, DType, Device, Tensor};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::tuned::Tuned;
use crate::kernel::at_each_level;
use crate::{Architecture, Error, Example, Loss, Network, Padding, Recipe, Statistics, Trainer};

const BATCH: usize = 5;

struct Case {
    name: &'static str,
    network: Network,
    loss: Loss,
    frames: usize,
}

/// Every op, at odd and unequal sizes that leave ragged tiles, panels and vectors.
fn cases() -> Vec<Case> {
    let dense = Architecture::for_windows(3, 47)
        .flatten()
        .dense(150)
        .bias()
        .batch_norm()
        .relu()
        .dense(7)
        .bias()
        .relu()
        .dense(83)
        .bias();
    let winograd = Architecture::for_windows(5, 11)
        .image_conv(32, 1)
        .bias()
        .relu()
        .residual(|branch| branch.conv3x3().bias().relu().conv3x3().bias().relu())
        .dense_per_frame(9)
        .bias()
        .dense(2);
    let depthwise = Architecture::for_windows(18, 21)
        .image_conv(8, 2)
        .batch_norm()
        .relu6()
        .residual(|branch| {
            branch.dense(40).batch_norm().relu6().depthwise(1).batch_norm().relu6().dense(8).batch_norm()
        })
        .depthwise(2)
        .bias()
        .depthwise(2)
        .global_mean()
        .dense(3)
        .bias();
    let temporal = Architecture::for_sequences(19)
        .dense(32)
        .bias()
        .scaled_layer_norm()
        .relu()
        .residual(|branch| {
            branch.relu_layer_norm().time_conv(16, 2, Padding::Causal).bias().relu_layer_norm().dense(32).bias()
        })
        .residual(|branch| branch.time_conv(32, 4, Padding::Centred))
        .dense(19)
        .bias();
    let all = [
        ("dense", dense, Loss::SquaredError, 3),
        ("winograd", winograd, Loss::CrossEntropy, 5),
        ("depthwise", depthwise, Loss::CrossEntropy, 18),
        ("temporal", temporal, Loss::BinaryCrossEntropy, 13),
    ];
    all.map(|(name, builder, loss, frames)| {
        let architecture = builder.build().unwrap();
        // Biases, scales and statistics must all differ from their tidy starting values.
        let start = Network::new(architecture.clone(), 1).unwrap().to_values().unwrap();
        let values: Vec<f32> =
            start.iter().zip(noise(start.len(), 2)).map(|(value, noise)| value + 0.2 * (noise - 0.5)).collect();
        Case { name, network: Network::from_values(architecture, &values).unwrap(), loss, frames }
    })
    .into()
}

fn noise(count: usize, seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random()).collect()
}

impl Case {
    fn batch(&self) -> Vec<Example<'static>> {
        let architecture = self.network.architecture();
        let example = |seed| Example {
            weight: 0.5 + seed as f32 / 4.0,
            ..Example::new(
                noise(self.frames * architecture.bands, seed).iter().map(|x| 8.0 * x - 3.0).collect::<Vec<_>>(),
                noise(architecture.output_length(self.frames), seed + 100),
            )
        };
        (0..BATCH as u64).map(example).collect()
    }

    fn copy(&self) -> Network {
        Network::from_values(self.network.architecture.clone(), &self.network.to_values().unwrap()).unwrap()
    }

    fn trainer(&self, recipe: Recipe) -> Trainer {
        Trainer::new(self.copy(), recipe).unwrap()
    }

    fn recipe(&self) -> Recipe {
        Recipe { shard: 2, ..Recipe::new(self.loss) }
    }

    /// The loss, and each layer's gradient, from the tuned passes.
    fn tuned(&self) -> (f64, Vec<Vec<f64>>) {
        let mut trainer = Tuned::new(&self.network, &[]).unwrap();
        trainer.pass(&self.network, &self.recipe(), &self.batch(), true);
        let layer = |index: usize| {
            let first = &trainer.shards[0].gradients[index];
            let sum = |row: usize, column: usize| {
                trainer.shards.iter().map(|shard| f64::from(shard.gradients[index].row(row)[column])).sum()
            };
            (0..first.rows()).flat_map(|row| (0..first.columns()).map(move |column| sum(row, column))).collect()
        };
        (trainer.shards.iter().map(|shard| shard.loss).sum(), (0..self.network.weights.len()).map(layer).collect())
    }

    fn parameters(&self) -> Vec<Tensor> {
        self.network.weights.iter().map(|weights| weights.parameters.to_dtype(DType::F64).unwrap()).collect()
    }

    fn plain_loss(&self, parameters: &[Tensor]) -> candle_core::Result<Tensor> {
        let (batch, architecture) = (self.batch(), self.network.architecture());
        let tensor = |values: Vec<f32>| Tensor::new(values, &Device::Cpu)?.to_dtype(DType::F64);
        let input = tensor(batch.iter().flat_map(|e| e.input.to_vec()).collect())?.reshape((BATCH, self.frames, ()))?;
        let shape = (BATCH, (), architecture.output.channels);
        let target = tensor(batch.iter().flat_map(|e| e.target.to_vec()).collect())?.reshape(shape)?;
        let mut layers = self.network.plain_layers(Statistics::Batch, |tensor| Ok(tensor.clone())).unwrap();
        layers.iter_mut().zip(parameters).for_each(|(layer, own)| layer.parameters = Some(own.clone()));
        let output = crate::plain::forward(&layers, &input)?.output.reshape(shape)?;
        let losses = match self.loss {
            Loss::SquaredError => (output - target)?.sqr()?.flatten_from(1)?.mean(1)?,
            Loss::CrossEntropy => (candle_nn::ops::log_softmax(&output, D::Minus1)? * target)?.neg()?.sum((1, 2))?,
            Loss::BinaryCrossEntropy => {
                ((output.exp()? + 1.0)?.log()? - (output * target)?)?.flatten_from(1)?.mean(1)?
            }
        };
        (losses * tensor(batch.iter().map(|e| e.weight).collect())?)?.mean_all()
    }
}

fn assert_close(name: &str, actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len(), "{name}");
    let scale = expected.iter().fold(1e-3, |peak: f64, value| peak.max(value.abs()));
    let error = actual.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap_or(0.0);
    assert!(error <= 1e-4 * scale, "{name}: off by {error:e} on values up to {scale:e}");
}

fn doubles(tensor: &Tensor) -> Vec<f64> {
    tensor.to_dtype(DType::F64).unwrap().flatten_all().unwrap().to_vec1().unwrap()
}

#[test]
fn tuned_gradients_match_candles() {
    for case in cases() {
        let loss = case.plain_loss(&case.parameters()).unwrap();
        let expected = loss.backward().unwrap();
        at_each_level(|| {
            let (tuned_loss, gradients) = case.tuned();
            assert_close(case.name, &[tuned_loss], &doubles(&loss));
            for (index, weights) in
                case.network.weights.iter().enumerate().filter(|(_, w)| w.parameters.elem_count() > 0)
            {
                let expected = doubles(expected.get(&weights.parameters).expect("every variable gets a gradient"));
                assert_close(&format!("{} layer {index}", case.name), &gradients[index], &expected);
            }
        });
    }
}

#[test]
fn tuned_gradients_match_finite_differences() {
    const STEP: f64 = 1e-7;
    for case in cases() {
        for (index, gradient) in case.tuned().1.iter().enumerate().filter(|(_, gradient)| !gradient.is_empty()) {
            let direction: Vec<f64> = noise(gradient.len(), index as u64).iter().map(|&x| f64::from(x) - 0.5).collect();
            let loss_at = |distance: f64| {
                let mut parameters = case.parameters();
                let shift = Tensor::from_slice(&direction, parameters[index].shape(), &Device::Cpu).unwrap();
                parameters[index] = (&parameters[index] + (shift * distance).unwrap()).unwrap();
                doubles(&case.plain_loss(&parameters).unwrap())[0]
            };
            let slope: f64 = gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
            let norm = gradient.iter().map(|g| g * g).sum::<f64>().sqrt();
            assert_abs_diff_eq!(slope, (loss_at(STEP) - loss_at(-STEP)) / (2.0 * STEP), epsilon = 1e-4 * norm);
        }
    }
}

#[test]
fn frozen_windows_match_the_plain_form_whatever_they_share() {
    for case in cases().iter().filter(|case| case.network.architecture.window.is_some()) {
        let bands = case.network.architecture.bands;
        let frames = noise(140 * bands, 7);
        let starts: Vec<usize> = (0..100).chain([120, 3, 3, 111]).collect();
        let windows = starts.iter().flat_map(|start| frames[start * bands..][..case.frames * bands].to_vec());
        let input =
            Tensor::from_iter(windows, &Device::Cpu).unwrap().reshape((starts.len(), case.frames, bands)).unwrap();
        let expected = doubles(&case.network.forward_plain(&input, Statistics::Stored).unwrap());
        at_each_level(|| {
            let frozen = case.network.freeze().unwrap();
            let run = |starts: &[usize]| frozen.map_windows(&frames, starts, |_, output| output.to_vec()).unwrap();
            let outputs = run(&starts);
            assert_close(case.name, &outputs.concat().into_iter().map(f64::from).collect::<Vec<_>>(), &expected);
            assert_eq!(run(&[57]), outputs[57..58], "{}", case.name);
        });
    }
}

#[test]
fn a_stream_matches_the_plain_form_however_it_is_cut() {
    let network = cases().into_iter().map(|case| case.network).find(|net| net.architecture.window.is_none()).unwrap();
    let bands = network.architecture.bands;
    for length in [1, 3, 230] {
        let frames = noise(length * bands, 7);
        let input = Tensor::from_slice(&frames, (1, length, bands), &Device::Cpu).unwrap();
        let expected = doubles(&network.forward_plain(&input, Statistics::Stored).unwrap());
        let run = |threads, piece: usize| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let (mut stream, mut output) =
                    (crate::Stream::new(network.freeze().unwrap().into()).unwrap(), Vec::new());
                // The second round shows that finishing leaves nothing behind.
                for _ in 0..2 {
                    output.clear();
                    frames.chunks(piece * bands).for_each(|piece| stream.push(piece, &mut output).unwrap());
                    stream.finish(&mut output).unwrap();
                }
                output.into_iter().map(f64::from).collect::<Vec<_>>()
            })
        };
        let whole = run(1, length);
        assert_close("stream", &whole, &expected);
        for (threads, piece) in [(1, 1), (2, 7), (3, 100), (8, 230)] {
            assert_eq!(run(threads, piece), whole);
        }
    }
}

#[test]
fn training_lowers_the_loss_with_the_same_bits_on_any_number_of_threads() {
    for case in cases() {
        let batch = case.batch();
        let train = |threads| {
            let mut losses = Vec::new();
            let watch = |progress: crate::Progress| {
                losses.push(progress.loss);
                ControlFlow::Continue(())
            };
            let trainer = case.trainer(Recipe { epochs: 20, ..case.recipe() });
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let network =
                pool.install(|| trainer.fit(BATCH, 3, |_, index| Ok::<_, Error>(batch[index].clone()), watch));
            assert!(losses[19] < losses[0], "{}: {losses:?}", case.name);
            network.unwrap().to_values().unwrap()
        };
        assert!(train(1) == train(3), "{}", case.name);
    }
}

#[test]
fn adam_matches_pytorch() {
    // One weight, and the loss (w − 10)².
    let architecture = Architecture::for_windows(1, 1).dense(1).build().unwrap();
    let recipe = Recipe { learning_rate: 0.5, ..Recipe::new(Loss::SquaredError) };
    let mut trainer = Trainer::new(Network::from_values(architecture, &[0.0]).unwrap(), recipe).unwrap();
    let losses: Vec<f32> = (0..4).map(|_| trainer.step(&[Example::new(vec![1.0], vec![10.0])]).unwrap()).collect();
    // From torch.optim.Adam(lr=0.5, eps=1e-7), PyTorch 2.16.
    for (loss, expected) in losses.iter().zip([100.0, 90.25, 81.015, 72.303]) {
        assert_abs_diff_eq!(*loss, expected, epsilon = 1e-3);
    }
}

#[test]
fn statistics_are_right_after_one_step() {
    let architecture = Architecture::for_windows(1, 1).dense(1).batch_norm().build().unwrap();
    let network = Network::from_values(architecture, &[1.0, 1.0, 0.0, 0.0, 1.0]).unwrap();
    let trainer = Trainer::new(network, Recipe { learning_rate: 1e-9, ..Recipe::new(Loss::SquaredError) }).unwrap();
    let example = |_, index: usize| Ok::<_, Error>(Example::new(vec![1000.0 + index as f32], vec![0.0]));
    let values = trainer.fit(9, 0, example, |_| ControlFlow::Continue(())).unwrap().to_values().unwrap();
    assert_abs_diff_eq!(values[3..], [1004.0, 7.5][..], epsilon = 1e-3);
}

#[test]
fn mistakes_are_errors() {
    let case = &cases()[0];
    let mut trainer = case.trainer(case.recipe());
    assert!(matches!(trainer.step(&[]), Err(Error::Usage(_))));
    assert!(matches!(trainer.step(&[Example::new(vec![0.0; 140], vec![0.0; 83])]), Err(Error::Length { .. })));
    assert!(matches!(trainer.step(&[Example::new(vec![0.0; 141], vec![f32::NAN; 83])]), Err(Error::Diverged { .. })));
    let cancelled = trainer.fit(BATCH, 0, |_, index| Ok(case.batch()[index].clone()), |_| ControlFlow::Break(()));
    assert!(matches!(cancelled, Err(Error::Cancelled)));
    let frozen = case.network.freeze().unwrap();
    assert!(matches!(frozen.map_windows(&[0.0; 141], &[usize::MAX], |_, _| ()), Err(Error::Length { .. })));
    for builder in [
        Architecture::for_windows(5, 0).dense(1),
        Architecture::for_windows(4, 8).image_conv(16, 1).conv3x3(),
        Architecture::for_sequences(8).flatten().dense(1),
        Architecture::for_sequences(8).residual(|branch| branch.dense(9)),
        Architecture::for_sequences(8).dense(9).relu_layer_norm(),
        Architecture::for_sequences(8).relu(),
    ] {
        assert!(matches!(builder.build(), Err(Error::Architecture { .. })));
    }
}

#[test]
fn the_plain_engine_trains_as_the_tuned_one_does() {
    for case in cases() {
        let batch = case.batch();
        let train = |device| {
            // A small rate, since Adam turns the rounding in a gradient of zero into a full step.
            let recipe = Recipe { epochs: 3, learning_rate: 1e-5, gradient_limit: 0.5, ..case.recipe() };
            let (mut losses, trainer) = (Vec::new(), Trainer::new(case.copy().on(device), recipe).unwrap());
            let watch = |progress: crate::Progress| {
                losses.push(f64::from(progress.loss));
                ControlFlow::Continue(())
            };
            let network = trainer.fit(BATCH, 3, |_, index| Ok::<_, Error>(batch[index].clone()), watch).unwrap();
            let moved = network.weights.iter().zip(&case.network.weights).flat_map(|(new, old)| {
                new.values().unwrap().into_iter().zip(old.values().unwrap()).map(|(new, old)| new - old)
            });
            let statistics = network.weights.iter().flat_map(|weights| &weights.statistics).map(|&x| f64::from(x));
            (losses, moved.collect::<Vec<_>>(), statistics.collect::<Vec<_>>())
        };
        let (plain, tuned) = (train(crate::Device::PlainCpu), train(crate::Device::Cpu));
        assert_close(case.name, &plain.0, &tuned.0);
        assert_close(case.name, &plain.2, &tuned.2);
        let unlike = plain.1.iter().zip(&tuned.1).filter(|(a, b)| (*a - *b).abs() > 1e-6).count();
        assert!(100 * unlike < plain.1.len(), "{}: {unlike} of {} weights", case.name, plain.1.len());
    }
}

#[test]
fn a_plain_stream_matches_the_tuned_one_however_it_is_cut() {
    let case = cases().into_iter().find(|case| case.network.architecture.window.is_none()).unwrap();
    let bands = case.network.architecture.bands;
    let run = |device, piece: usize| {
        let (mut stream, mut output) =
            (crate::Stream::new(case.copy().on(device).freeze().unwrap().into()).unwrap(), Vec::new());
        for _ in 0..2 {
            noise(50 * bands, 7).chunks(piece * bands).for_each(|piece| stream.push(piece, &mut output).unwrap());
            stream.finish(&mut output).unwrap();
        }
        output.into_iter().map(f64::from).collect::<Vec<_>>()
    };
    for piece in [1, 7, 50] {
        assert_close("stream", &run(crate::Device::PlainCpu, piece), &run(crate::Device::Cpu, 50));
    }
}
