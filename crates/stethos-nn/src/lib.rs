#![doc = include_str!("../README.md")]

mod architecture;
mod builder;
mod device;
mod error;
mod infer;
mod kernel;
mod layer;
mod network;
mod ops;
mod plain;
mod plan;
mod pool;
mod train;

pub use architecture::Architecture;
pub use builder::{Builder, Padding};
pub use device::Device;
pub use error::Error;
pub use infer::{Frozen, Stream};
pub use network::Network;
pub use plain::Statistics;
pub use train::{Checkpoints, Example, Loss, Progress, Recipe, Snapshot, Trainer};

/// The result of this crate's fallible calls.
pub type Result<T> = std::result::Result<T, Error>;
