//! The figures of `stethos::eval`.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use stethos::eval;

use crate::error::OrRaise;
use crate::json;

type Labelled<'py> = (PyReadonlyArray1<'py, f64>, PyReadonlyArray1<'py, bool>);

fn measure<T: Send>(
    py: Python<'_>,
    (scores, labels): Labelled<'_>,
    metric: impl FnOnce(&[(f64, bool)]) -> eval::Result<T> + Send,
) -> PyResult<T> {
    let clips: Vec<_> = scores.as_array().iter().copied().zip(labels.as_array().iter().copied()).collect();
    py.detach(|| metric(&clips)).or_raise()
}

#[pyfunction]
pub(crate) fn auc(py: Python<'_>, clips: Labelled<'_>) -> PyResult<Option<f64>> {
    measure(py, clips, eval::auc)
}

#[pyfunction]
pub(crate) fn partial_auc(py: Python<'_>, clips: Labelled<'_>, max_fpr: f64) -> PyResult<Option<f64>> {
    measure(py, clips, |clips| eval::partial_auc(clips, max_fpr))
}

#[pyfunction]
pub(crate) fn decision_metrics(py: Python<'_>, clips: Labelled<'_>, threshold: f64) -> PyResult<String> {
    json::write(&measure(py, clips, |clips| eval::decision_metrics(clips, threshold))?)
}

#[pyfunction]
pub(crate) fn evaluate_scores(py: Python<'_>, path: PathBuf) -> PyResult<String> {
    json::write(&py.detach(|| eval::evaluate_scores(path)).or_raise()?)
}

#[pyfunction]
pub(crate) fn evaluate_submission(py: Python<'_>, folder: PathBuf, truth: Option<PathBuf>) -> PyResult<String> {
    let report = py.detach(|| eval::evaluate_submission(folder, truth.as_deref()));
    json::write(&report.or_raise()?)
}
