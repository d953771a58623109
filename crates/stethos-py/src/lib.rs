//! The module `stethos._native`. The Python package beside it shapes the arguments and the results.

mod arrays;
mod bench;
mod clips;
mod denoiser;
mod error;
mod job;
mod json;
mod metrics;
mod model;
mod monitor;
mod pool;
mod settings;
mod sound;
mod verdict;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        bench::Benchmark,
        clips::{find_files, read_activity},
        denoiser::Denoiser,
        metrics::{auc, decision_metrics, evaluate_scores, evaluate_submission, partial_auc},
        model::Model,
        monitor::Monitor,
        settings::methods,
        sound::{denoise, log_mel},
        verdict::Verdict,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_METHOD: &str = stethos::methods::DEFAULT;
    #[pymodule_export]
    const DCASE_MAX_FPR: f64 = stethos::eval::DCASE_MAX_FPR;
}
