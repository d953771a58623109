//! Choosing the healthy sound to show beside a clip.

use stethos::WindowScore;
use stethos::eval::Label;

use crate::Report;
use crate::judged::Judged;

/// The most typical healthy window: the one with the median score, among the best kind on offer.
/// The lowest score would often be that of a machine at rest.
pub(super) fn choose<'a>(report: &Report<'a>, case: Judged<'a>) -> Option<(Judged<'a>, &'a WindowScore)> {
    let (section, shown) = (case.clip.section(), case.deciding_window()?);
    let sections_matter = report.detector.needs().sections;
    let given = report.healthy.iter().map(|&clip| (clip, true));
    let found = report.clips.iter().map(|&clip| (clip, false));

    let mut candidates = Vec::new();
    for (clip, is_given) in given.chain(found) {
        let (is_case, is_elsewhere) = (!is_given && clip.number == case.number, clip.clip.section() != section);
        // A fault that the model missed is no picture of health, and nor is another machine.
        if !is_given && (clip.label() == Some(Label::Anomalous) || (sections_matter && is_elsewhere)) {
            continue;
        }
        for window in &clip.verdict.windows {
            let is_shown = is_case && window.start < shown.end && shown.start < window.end;
            if is_given || !(window.anomalous || is_shown) {
                let drawbacks = (!is_given, window.anomalous, is_elsewhere, clip.verdict.anomalous);
                candidates.push((drawbacks, clip, window));
            }
        }
    }
    let fewest = candidates.iter().map(|candidate| candidate.0).min()?;
    candidates.retain(|candidate| candidate.0 == fewest);
    candidates.sort_by(|a, b| a.2.score.value.total_cmp(&b.2.score.value));
    candidates.get((candidates.len() - 1) / 2).map(|&(_, clip, window)| (clip, window))
}
