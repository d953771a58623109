//! The built-in methods. Each can also be chosen by its name.

mod ensemble;
#[cfg(feature = "networks")]
mod networks;
mod profile;

pub use ensemble::Ensemble;
#[cfg(feature = "networks")]
pub use networks::*;
pub use profile::Profile;

use crate::AnyMethod;

/// The name of the method that is used unless another is chosen.
pub const DEFAULT: &str = "profile";

pub(crate) fn built_in() -> Vec<AnyMethod> {
    let methods = std::iter::once(AnyMethod::new(Profile));
    #[cfg(feature = "networks")]
    let methods = methods.chain(networks::all());
    methods.collect()
}
