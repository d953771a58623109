#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod clip;
mod decisions;
mod error;
mod metrics;
mod name;
mod official;
mod roc;
mod scores;
mod section;
mod submission;

pub use clip::ScoredClip;
pub use decisions::{Counts, DecisionMetrics, decision_metrics};
pub use error::{Error, Flaw, Result};
pub use metrics::Metrics;
pub use name::{ClipName, Domain, Edition, Label, Split, section_of};
pub use official::{MachineReport, Means, SubmissionReport, evaluate_sections};
pub use roc::{DCASE_MAX_FPR, auc, partial_auc};
pub use scores::{ScoresReport, evaluate_clips, evaluate_scores};
pub use section::{Row, SectionScores};
pub use submission::{evaluate_submission, write_submission};
