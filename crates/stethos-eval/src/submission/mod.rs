//! The files of a DCASE submission and of its ground truth.

mod layout;
mod read;
mod write;

pub use layout::submission_files;
pub use read::{check_truth, evaluate_submission, read_section};
pub use write::write_submission;
