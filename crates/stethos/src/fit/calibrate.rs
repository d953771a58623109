//! Training a model and setting its threshold.

use stethos_outliers::{FalseAlarmRate, calibrated_threshold, gamma_threshold};

use super::folds;
use super::read::Recording;
use crate::detector::Calibrated;
use crate::method::Erased;
use crate::{AnyMethod, Calibration, Error, Result, Stage, ThresholdRule, Training};

const FOLDS: usize = 10;
/// A method that is fitted once holds out one of this many folds.
const SINGLE_FIT_FOLDS: usize = 5;
/// One excerpt to learn from, and two to show a spread of scores.
const FEWEST_TO_CALIBRATE: usize = 3;

pub(super) fn fit(
    method: &AnyMethod,
    recordings: &[Recording],
    rule: ThresholdRule,
    rate: FalseAlarmRate,
    training: &Training,
) -> Result<Calibrated> {
    let all: Vec<&Erased> = recordings.iter().flat_map(|recording| &recording.features).collect();
    let needed = if rule == ThresholdRule::Gamma { 1 } else { FEWEST_TO_CALIBRATE };
    if all.len() < needed {
        return Err(Error::TooFewClips { found: all.len(), needed });
    }
    let score = |model: &Erased, excerpts: &[&Erased]| {
        training.listener.map(Stage::Calibrating, excerpts, |features| Ok(method.score(model, features)?.value))
    };
    // Copies of one file count as one recording, or each would vouch for the other.
    let copies = recordings.chunk_by(|a, b| a.fingerprint == b.fingerprint);
    let lengths: Vec<usize> = copies.map(|copies| copies.iter().map(|copy| copy.features.len()).sum()).collect();
    let without = |assignment: &[usize], fold: usize| -> Result<(Erased, Vec<f64>)> {
        let part = |inside| {
            all.iter().zip(assignment).filter(|(_, own)| (**own == fold) == inside).map(|(f, _)| *f).collect::<Vec<_>>()
        };
        let model = method.fit(&part(false), training)?;
        let scores = score(&model, &part(true))?;
        Ok((model, scores))
    };

    let (model, mut scores, trained_on) = if rule == ThresholdRule::Gamma {
        let model = method.fit(&all, training)?;
        let scores = score(&model, &all)?;
        (model, scores, all.len())
    } else if method.needs().single_fit {
        let (model, scores) =
            without(&folds::assign(lengths.into_iter(), (all.len() / 2).clamp(2, SINGLE_FIT_FOLDS)), 0)?;
        let trained_on = all.len() - scores.len();
        (model, scores, trained_on)
    } else {
        let count = FOLDS.min(all.len());
        let assignment = folds::assign(lengths.into_iter(), count);
        let scores = (0..count).map(|fold| Ok(without(&assignment, fold)?.1)).collect::<Result<Vec<_>>>()?;
        (method.fit(&all, training)?, scores.concat(), all.len())
    };

    scores.sort_by(f64::total_cmp);
    let calibrated_on = scores.len();
    let (threshold, promised_rate, held_out) = match rule {
        ThresholdRule::Gamma => (gamma_threshold(&scores, rate)?, None, Vec::new()),
        ThresholdRule::Calibrated => {
            let found = calibrated_threshold(&scores, rate)?;
            (found.threshold, Some(found.promised_rate), scores)
        }
    };
    let calibration =
        Calibration { threshold, rule, false_alarm_rate: rate.get(), promised_rate, trained_on, calibrated_on };
    Ok(Calibrated { model, calibration, held_out })
}
