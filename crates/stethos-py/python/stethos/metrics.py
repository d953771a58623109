"""The figures of the DCASE challenge. Labels come first, as in scikit-learn, and are true for anomalous clips.

A figure is `None` unless both classes are present.
"""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._clips import StrPath
from .errors import InputError

__all__ = ["DecisionMetrics", "auc", "decision_metrics", "evaluate_scores", "evaluate_submission", "pauc"]


@dataclass(frozen=True, slots=True)
class DecisionMetrics:
    """How good a detector's decisions are. With no clip flagged, all three are 0."""

    precision: float
    recall: float
    f1: float


def auc(labels: ArrayLike, scores: ArrayLike) -> float | None:
    """The area under the ROC curve. Ties count half."""
    return _native.auc(_labelled(labels, scores))


def pauc(labels: ArrayLike, scores: ArrayLike, max_fpr: float = _native.DCASE_MAX_FPR) -> float | None:
    """The area up to a false-positive rate of `max_fpr`, standardised so that chance is 0.5."""
    return _native.partial_auc(_labelled(labels, scores), max_fpr)


def decision_metrics(labels: ArrayLike, scores: ArrayLike, threshold: float) -> DecisionMetrics | None:
    """Precision, recall and F1 of flagging the scores strictly above `threshold`."""
    fields = json.loads(_native.decision_metrics(_labelled(labels, scores), threshold))
    return None if fields is None else DecisionMetrics(**fields)


def evaluate_scores(path: StrPath) -> dict[str, Any]:
    """What `stethos eval --format json` gives for a CSV of `file,score`, labelled by its paths."""
    return dict(json.loads(_native.evaluate_scores(path)))


def evaluate_submission(folder: StrPath, truth: StrPath | None = None) -> dict[str, Any]:
    """The `official_score` and tables of a DCASE submission. `truth` is the folder with `ground_truth_data/`."""
    return dict(json.loads(_native.evaluate_submission(folder, truth)))


def _labelled(labels: ArrayLike, scores: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    classes, values = np.asarray(labels), np.array(scores, dtype=np.float64)
    if values.ndim != 1 or classes.shape != values.shape:
        raise InputError(f"expected one label for each score, not the shapes {classes.shape} and {values.shape}")
    if not np.isin(classes, (0, 1)).all():
        raise InputError("labels come first, and are 0 or False for healthy clips and 1 or True for anomalous ones")
    return values, classes == 1
