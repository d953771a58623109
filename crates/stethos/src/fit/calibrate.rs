//! Training a model and setting its threshold.

use stethos_outliers::{FalseAlarmRate, calibrated_threshold, gamma_threshold};

use super::folds;
use super::read::Recording;
use crate::detector::Calibrated;
use crate::method::Erased;
use crate::{AnyMethod, Calibration, Error, HeldOut, Result, Stage, ThresholdRule, Training};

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
    let lengths = recordings.iter().map(|recording| recording.features.len());
    let without = |assignment: &[usize], fold: usize, training: &Training| -> Result<(Erased, Vec<f64>)> {
        let part = |inside| {
            all.iter().zip(assignment).filter(|(_, own)| (**own == fold) == inside).map(|(f, _)| *f).collect::<Vec<_>>()
        };
        let model = method.fit(&part(false), training)?;
        let scores = score(&model, &part(true))?;
        Ok((model, scores))
    };

    if rule == ThresholdRule::Gamma {
        let model = method.fit(&all, training)?;
        // A profile fits its own clips so closely that every other clip would be flagged.
        let scores = method.held_out(&model).map_or_else(|| score(&model, &all), |held_out| Ok(held_out.scores))?;
        let calibration = Calibration {
            threshold: gamma_threshold(&scores, rate)?,
            rule,
            false_alarm_rate: rate.get(),
            promised_rate: None,
            trained_on: all.len(),
            calibrated_on: all.len(),
        };
        return Ok(Calibrated { model, calibration, held_out: Vec::new() });
    }
    if method.needs().single_fit {
        let mut assignment = folds::assign(lengths, (all.len() / 2).clamp(2, SINGLE_FIT_FOLDS));
        let mut rest = &mut assignment[..];
        for section in recordings.chunk_by(|a, b| a.section == b.section) {
            let own = rest
                .split_off_mut(..section.iter().map(|recording| recording.features.len()).sum())
                .unwrap_or_default();
            // A section that is held out whole could not be scored.
            if own.iter().all(|&fold| fold == 0) {
                own.fill(1);
            }
        }
        if !assignment.contains(&0) {
            return Err(Error::TooFewClips { found: all.len(), needed: 2 * all.len() });
        }
        let (model, scores) = without(&assignment, 0, training)?;
        return calibrate(model, all.len() - scores.len(), HeldOut { excerpts: scores.len(), scores }, rate);
    }
    let model = method.fit(&all, training)?;
    let by_folds = || {
        let (count, training) = (folds::MOST.min(all.len()), training.quiet());
        let assignment = folds::assign(lengths, count);
        let scores = (0..count).map(|fold| Ok(without(&assignment, fold, &training)?.1)).collect::<Result<Vec<_>>>()?;
        Ok::<_, Error>(HeldOut { scores: scores.concat(), excerpts: all.len() })
    };
    let held_out = method.held_out(&model).map_or_else(by_folds, Ok)?;
    calibrate(model, held_out.excerpts, held_out, rate)
}

pub(super) fn calibrate(
    model: Erased,
    trained_on: usize,
    held_out: HeldOut,
    rate: FalseAlarmRate,
) -> Result<Calibrated> {
    let HeldOut { mut scores, excerpts } = held_out;
    scores.sort_by(f64::total_cmp);
    let found = calibrated_threshold(&scores, rate)?;
    let calibration = Calibration {
        threshold: found.threshold,
        rule: ThresholdRule::Calibrated,
        false_alarm_rate: rate.get(),
        // A repeated score is no further evidence.
        promised_rate: Some(found.promised_rate.max(1.0 / (excerpts + 1) as f64)),
        trained_on,
        calibrated_on: excerpts,
    };
    Ok(Calibrated { model, calibration, held_out: scores })
}
