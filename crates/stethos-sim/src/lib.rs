#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod design;
mod factory;
mod fault;
mod machine;
mod motion;
mod random;
mod track;

pub use design::Kind;
pub use factory::{Factory, factory_noise, factory_noise_at};
pub use fault::Fault;
pub use machine::{Machine, Recording};

/// The sample rate in hertz, unless another is asked for.
pub const DEFAULT_SAMPLE_RATE: u32 = 16_000;
