#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod clip;
mod dataset;
mod decisions;
mod error;
mod estimate;
mod metrics;
mod name;
mod official;
mod roc;
mod scores;
mod section;
mod submission;
mod summary;

pub use clip::ScoredClip;
pub use dataset::{Dataset, Entry, Layout, Machine};
pub use decisions::{Counts, DecisionMetrics, decision_metrics};
pub use error::{Error, Flaw, Result};
pub use estimate::Estimate;
pub use metrics::Metrics;
pub use name::{ClipName, Domain, Edition, Label, Split, section_of};
pub use official::{MachineReport, Means, SubmissionReport, evaluate_sections};
pub use roc::{DCASE_MAX_FPR, auc, partial_auc};
pub use scores::{ScoresReport, evaluate_clips, evaluate_scores};
pub use section::{Row, SectionScores};
pub use submission::{evaluate_submission, label_section, write_submission};
pub use summary::{Summary, SummaryRow};
