use crate::error::{Error, Result};

/// The false-positive rate up to which DCASE measures the partial AUC.
pub const DCASE_MAX_FPR: f64 = 0.1;

/// The area under the ROC curve of `(score, is anomalous)` pairs: the share of anomalous-normal
/// pairs that are in the right order, ties counting half.
///
/// `None` unless both classes are present. A NaN score is an error.
pub fn auc(clips: &[(f64, bool)]) -> Result<Option<f64>> {
    area_up_to(clips, 1.0)
}

/// The area up to a false-positive rate of `max_fpr`, with McClish's correction, as in scikit-learn
/// and the DCASE evaluators: chance is 0.5 and a perfect ranking 1. Otherwise like [`auc`].
pub fn partial_auc(clips: &[(f64, bool)], max_fpr: f64) -> Result<Option<f64>> {
    if !(max_fpr > 0.0 && max_fpr <= 1.0) {
        return Err(Error::MaxFpr { found: max_fpr });
    }
    let chance = max_fpr * max_fpr / 2.0;
    Ok(area_up_to(clips, max_fpr)?.map(|area| 0.5 * (1.0 + (area - chance) / (max_fpr - chance))))
}

pub(crate) fn refuse_nan(clips: &[(f64, bool)]) -> Result<()> {
    match clips.iter().position(|(score, _)| score.is_nan()) {
        Some(index) => Err(Error::NanScore { index }),
        None => Ok(()),
    }
}

fn area_up_to(clips: &[(f64, bool)], max_fpr: f64) -> Result<Option<f64>> {
    refuse_nan(clips)?;
    let (normal, anomalous) = class_sizes(clips);
    if normal == 0.0 || anomalous == 0.0 {
        return Ok(None);
    }
    let mut ranked = clips.to_vec();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    // The curve is walked in counts of clips, which keeps the whole area exact.
    let (mut room, mut height, mut area) = (max_fpr * normal, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let (run, rise) = class_sizes(tied);
        let width = run.min(room);
        if width > 0.0 {
            area += width * (height + 0.5 * rise * (width / run));
        }
        room -= width;
        height += rise;
    }
    Ok(Some(area / (normal * anomalous)))
}

fn class_sizes(clips: &[(f64, bool)]) -> (f64, f64) {
    let anomalous = clips.iter().filter(|(_, anomalous)| *anomalous).count();
    ((clips.len() - anomalous) as f64, anomalous as f64)
}
