from dataclasses import astuple

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from stethos import InputError, metrics


@pytest.mark.parametrize("seed", range(5))
def test_figures_agree_with_scikit_learn_despite_ties(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=200)
    scores = np.round(labels + random.standard_normal(200), 1)
    assert metrics.auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))
    assert metrics.pauc(labels, scores) == pytest.approx(roc_auc_score(labels, scores, max_fpr=0.1))
    assert metrics.pauc(labels, scores, 0.37) == pytest.approx(roc_auc_score(labels, scores, max_fpr=0.37))
    expected = precision_recall_fscore_support(labels, scores > 0.5, average="binary")[:3]
    assert astuple(metrics.decision_metrics(labels, scores, 0.5)) == pytest.approx(expected)


def test_one_class_has_no_figure():
    assert metrics.auc([0, 0], [1, 2]) is metrics.pauc([], []) is metrics.decision_metrics([True], [1], 0) is None


@pytest.mark.parametrize(("labels", "scores"), [([0, 1], [1]), ([0.3, 0.7], [0, 1]), ([0, 1], [1, np.nan])])
def test_bad_labels_and_scores_are_refused(labels, scores):
    with pytest.raises(InputError):
        metrics.auc(labels, scores)


def test_tables_of_scores_are_labelled_by_their_names(tmp_path):
    rows = "normal_id_00_1.wav,1\nnormal_id_00_2.wav,3\nanomaly_id_00_1.wav,2\nanomaly_id_00_2.wav,4\n"
    with pytest.raises(FileNotFoundError):
        metrics.evaluate_scores(tmp_path / "scores.csv")
    (tmp_path / "scores.csv").write_text("file,score\n" + rows)
    (tmp_path / "anomaly_score_fan_id_00.csv").write_text(rows)
    assert metrics.evaluate_scores(tmp_path / "scores.csv")["auc"] == 0.75
    assert metrics.evaluate_submission(tmp_path)["arithmetic_mean"]["auc"] == 0.75
