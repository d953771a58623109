//! The timed work, shared by the criterion benchmarks and the comparison with Python.

mod features;
mod jobs;
mod kernels;
mod mixture;
mod networks;
mod recordings;

use std::path::Path;

use anyhow::Result;
pub use jobs::job;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
pub use recordings::simulate;

/// One run of a piece of work whose data is ready.
pub type Work = Box<dyn FnMut() -> Result<()> + Send>;

/// Makes the data for a piece of work, untimed. It is given a folder of ten-second recordings.
pub type Setup = fn(&Path) -> Result<Work>;

/// Every piece of work, by name.
pub const WORKLOADS: &[(&str, Setup)] = &[
    ("log-mel", features::log_mel),
    ("decode-log-mel", features::decode_log_mel),
    ("gemm", |_| kernels::gemm()),
    ("kernel-pointwise", |_| kernels::pointwise()),
    ("kernel-depthwise", |_| kernels::depthwise()),
    ("kernel-conv3x3", |_| kernels::conv3x3()),
    ("kernel-time-conv", |_| kernels::time_conv()),
    ("autoencoder-step", |_| networks::autoencoder_step()),
    ("autoencoder-clip", |_| networks::autoencoder_clip()),
    ("activity-step", |_| networks::activity_step()),
    ("activity-clip", |_| networks::activity_clip()),
    ("mixture-fit", |_| mixture::fit()),
    ("mixture-score", |_| mixture::score()),
    ("mobilenet-step", |_| networks::mobilenet_step()),
    ("mobilenet-clip", |_| networks::mobilenet_clip()),
    ("deep-xi-step", |_| networks::deep_xi_step()),
    ("deep-xi-clip", |_| networks::deep_xi_clip()),
];

fn noise(count: usize, seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random()).collect()
}

/// Keeps the optimiser from dropping what `run` computes.
fn work<T>(mut run: impl FnMut() -> Result<T> + Send + 'static) -> Result<Work> {
    Ok(Box::new(move || run().map(|result| drop(std::hint::black_box(result)))))
}
