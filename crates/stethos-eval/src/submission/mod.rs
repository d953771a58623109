//! The files of a DCASE submission and of its ground truth.

mod layout;
mod read;
mod write;

pub use read::{evaluate_submission, label_section};
pub use write::write_submission;
