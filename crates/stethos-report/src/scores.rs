//! Scores against their threshold.

use std::ops::Range;

use crate::judged::{Judged, seconds_of};
use crate::plot::{Axis, Plot, Point};

/// Each clip's score. The threshold steps where the section changes.
pub(crate) fn by_clip(clips: &[Judged]) -> Plot {
    let scores = clips.iter().map(|clip| ((clip.number as f64, clip.verdict.score), clip.verdict.anomalous));
    let threshold = clips
        .iter()
        .flat_map(|clip| [-0.5, 0.5].map(|side| (clip.number as f64 + side, clip.verdict.threshold)))
        .collect();
    let x = Axis::count("Clip number", clips.len());
    plot("The score of each clip", x, scores.collect(), threshold, None)
}

/// The score of each window of a long recording. Where none could be scored, there is a gap.
pub(crate) fn over_time(clip: &Judged) -> Plot {
    let windows = &clip.verdict.windows;
    let scores =
        windows.iter().map(|window| ((window.start.midpoint(window.end), window.score.value), window.anomalous));
    let end = windows.last().map_or(0.0, |window| window.end);
    let threshold = [0.0, end].map(|time| (time, clip.verdict.threshold)).to_vec();
    let deciding = clip.deciding_window().map(seconds_of);
    plot(format!("The score of {} over time", clip.name()), Axis::time(0.0..end), scores.collect(), threshold, deciding)
}

fn plot(
    description: impl Into<String>,
    x: Axis,
    scores: Vec<(Point, bool)>,
    threshold: Vec<Point>,
    deciding: Option<Range<f64>>,
) -> Plot {
    let y =
        Axis::fitting_any_scale("Score", scores.iter().map(|(point, _)| point).chain(&threshold).map(|point| point.1));
    let dots = |above: bool| scores.iter().filter(move |score| score.1 == above).map(|score| score.0);
    Plot::new(description, if scores.len() > 150 { "scores dense" } else { "scores" }, x, y)
        .columns("shade", "Deciding stretch", deciding)
        .dots("below", "Below the threshold", dots(false))
        .dots("above", "Above it", dots(true))
        .line("threshold", "Threshold", threshold)
}
