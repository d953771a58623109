//! A verdict, whose details are converted only if Python asks for them.

use pyo3::prelude::*;
use serde_json::{Value, json};
use stethos::{Reason, WindowScore};

#[pyclass(frozen, module = "stethos._native")]
pub(crate) struct Verdict(pub(crate) stethos::Verdict);

#[pymethods]
impl Verdict {
    #[getter]
    fn score(&self) -> f64 {
        self.0.score
    }

    #[getter]
    fn anomalous(&self) -> bool {
        self.0.anomalous
    }

    fn to_json(&self) -> String {
        let verdict = &self.0;
        let fields = json!({
            "score": verdict.score,
            "threshold": verdict.threshold,
            "anomalous": verdict.anomalous,
            "p_value": verdict.p_value,
            "reason": verdict.reason.map(reason_fields),
            "parts": verdict.parts,
            "judged_below_hz": verdict.judged_below_hz,
            "silent_seconds": verdict.silent_seconds,
            "warnings": verdict.warnings.iter().map(ToString::to_string).collect::<Value>(),
            "stretches": verdict.stretches.iter().map(|span| json!([span.start, span.end])).collect::<Value>(),
            "windows": verdict.windows.iter().map(window_fields).collect::<Value>(),
        });
        fields.to_string()
    }
}

fn window_fields(window: &WindowScore) -> Value {
    json!({
        "start": window.start,
        "end": window.end,
        "score": window.score.value,
        "anomalous": window.anomalous,
        "p_value": window.p_value,
        "reason": window.reason.map(reason_fields),
    })
}

pub(crate) fn reason_fields(reason: Reason) -> Value {
    let mut fields = json!(reason);
    fields["text"] = reason.to_string().into();
    fields
}
