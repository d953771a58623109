//! Figure 2 of the activity paper.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use stethos::{Clip, Detector};

/// Draws each clip's spectrogram above its true activity, in grey, and the estimated one.
pub fn draw(path: &Path, detector: &Detector, clips: &[(String, &Clip)]) -> Result<()> {
    let page = SVGBackend::new(path, (600 * clips.len() as u32, 520)).into_drawing_area();
    page.fill(&WHITE)?;
    let step = detector.front_end().settings().frame_seconds();
    for (column, (title, clip)) in page.split_evenly((1, clips.len())).iter().zip(clips) {
        let ((upper, lower), (log_mel, _)) = (column.split_vertically(340), detector.front_end().log_mel(clip)?);
        let (seconds, bands) = (0.0..log_mel.frames() as f64 * step, log_mel.bands());

        let mut chart = ChartBuilder::on(&upper);
        let chart = chart.caption(title, ("sans-serif", 18)).margin(10).y_label_area_size(50);
        let mut chart = chart.build_cartesian_2d(seconds.clone(), 0..bands)?;
        chart.configure_mesh().disable_mesh().y_desc("Mel band").draw()?;
        let loudest = log_mel.values().iter().copied().fold(f32::MIN, f32::max);
        chart.draw_series(log_mel.values().iter().enumerate().map(|(cell, level)| {
            let (time, band) = ((cell / bands) as f64 * step, cell % bands);
            let colour = ViridisRGB::get_color((1.0 + (level - loudest) / 60.0).max(0.0));
            Rectangle::new([(time, band), (time + step, band + 1)], colour.filled())
        }))?;

        let mut chart = ChartBuilder::on(&lower);
        let mut chart =
            chart.margin(10).x_label_area_size(40).y_label_area_size(50).build_cartesian_2d(seconds, 0.0..1.0f32)?;
        chart.configure_mesh().disable_mesh().x_desc("Seconds").y_desc("P(running)").y_labels(3).draw()?;
        let spans = clip.activity().into_iter().flat_map(|activity| activity.spans());
        chart.draw_series(
            spans.map(|span| Rectangle::new([(span.start, 0.0), (span.end, 1.0)], BLACK.mix(0.15).filled())),
        )?;
        let estimate = (0..).map(|frame| f64::from(frame) * step).zip(detector.activity_probabilities(clip)?);
        chart.draw_series(LineSeries::new(estimate, BLUE.stroke_width(2)))?;
    }
    Ok(page.present()?)
}
