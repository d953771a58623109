//! The short-time Fourier transform and its inverse.

mod forward;
mod framer;
mod inverse;
mod settings;

pub use forward::{MAX_AMPLITUDE, Stft, StftStream};
pub use inverse::InverseStftStream;
pub use settings::{Padding, StftSettings, Window};
