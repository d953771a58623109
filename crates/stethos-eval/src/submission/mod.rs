//! The files of a DCASE submission and of its ground truth.

mod layout;
mod read;
mod write;

pub use read::evaluate_submission;
pub use write::write_submission;
