//! SVG plots that fit any width.
//!
//! A plotting library scales its text with the drawing, which a phone makes unreadable. Here only
//! the marks are stretched: labels are placed by percentages, and strokes keep their width.

mod axis;

use std::collections::HashSet;
use std::ops::Range;

use askama::Template;

pub(crate) use self::axis::{Axis, extent};
use crate::limits::{PLOT_COLUMNS, PLOT_ROWS};

/// The side of the square that marks are drawn in.
const SIDE: usize = 1000;

pub(crate) type Point = (f64, f64);

/// Each `class` is one of the style sheet's, and each `legend` says what a series is.
#[derive(Template)]
#[template(path = "plot.html")]
pub(crate) struct Plot {
    description: String,
    class: &'static str,
    x: Axis,
    y: Axis,
    picture: Option<String>,
    series: Vec<Series>,
}

// Its own template has escaped all that it holds.
impl askama::filters::HtmlSafe for Plot {}

struct Series {
    class: &'static str,
    legend: &'static str,
    path: String,
    /// The path of its sample in the legend.
    swatch: &'static str,
}

impl Plot {
    pub(crate) fn new(description: impl Into<String>, class: &'static str, x: Axis, y: Axis) -> Self {
        Self { description: description.into(), class, x, y, picture: None, series: Vec::new() }
    }

    /// Fills the plot with the image at a URI.
    pub(crate) fn picture(self, uri: String) -> Self {
        Self { picture: Some(uri), ..self }
    }

    /// Dots that would hide each other are drawn once, so a lone outlier is never dropped.
    pub(crate) fn dots(self, class: &'static str, legend: &'static str, dots: impl IntoIterator<Item = Point>) -> Self {
        let mut taken = HashSet::new();
        let visible = self.place(dots).filter(|&(x, y)| taken.insert((column(x), y * PLOT_ROWS / SIDE)));
        // A dot is the cap of a stroke, and PDF drops a square cap that has no length.
        let path = visible.map(|(x, y)| format!("M{x} {y}h.1")).collect();
        self.with(Series { class, legend, path, swatch: "M9 6h.1" })
    }

    /// A line from left to right. In a crowded column it keeps its ends and its extremes.
    pub(crate) fn line(self, class: &'static str, legend: &'static str, line: impl IntoIterator<Item = Point>) -> Self {
        let placed: Vec<_> = self.place(line).collect();
        let kept = placed.chunk_by(|a, b| column(a.0) == column(b.0)).flat_map(|points| {
            let indices = || 0..points.len();
            let height = |&index: &usize| points[index].1;
            let mut kept = [Some(0), indices().min_by_key(height), indices().max_by_key(height), indices().last()];
            kept.sort_unstable();
            kept.into_iter().flatten().map(|index| points[index])
        });
        let mut kept: Vec<_> = kept.collect();
        kept.dedup();
        let step = |(index, (x, y))| format!("{}{x} {y}", if index == 0 { 'M' } else { 'L' });
        let path = kept.into_iter().enumerate().map(step).collect();
        self.with(Series { class, legend, path, swatch: "M0 6h18" })
    }

    /// Stretches of the x axis, at full height. Those that touch are joined.
    pub(crate) fn columns(
        self,
        class: &'static str,
        legend: &'static str,
        spans: impl IntoIterator<Item = Range<f64>>,
    ) -> Self {
        let mut joined: Vec<Range<usize>> = Vec::new();
        for span in spans {
            let span = scaled(self.x.place(span.start))..scaled(self.x.place(span.end));
            match joined.last_mut() {
                Some(last) if span.start <= last.end => last.end = span.end,
                _ => joined.push(span),
            }
        }
        let path = joined.into_iter().map(|span| rectangle(span, 0..SIDE)).collect();
        self.with(Series { class, legend, path, swatch: BOX_SWATCH })
    }

    /// A box, with some room around it so that its outline does not hide what it marks.
    pub(crate) fn region(self, class: &'static str, legend: &'static str, region: Option<[Range<f64>; 2]>) -> Self {
        const ROOM: f64 = 0.015;
        let path = region.map(|[x, y]| {
            let (top, bottom) = (1.0 - self.y.place(y.end) - ROOM, 1.0 - self.y.place(y.start) + ROOM);
            rectangle(scaled(self.x.place(x.start))..scaled(self.x.place(x.end)), scaled(top)..scaled(bottom))
        });
        self.with(Series { class, legend, path: path.unwrap_or_default(), swatch: BOX_SWATCH })
    }

    fn place(&self, points: impl IntoIterator<Item = Point>) -> impl Iterator<Item = (usize, usize)> {
        points.into_iter().map(|(x, y)| (scaled(self.x.place(x)), scaled(1.0 - self.y.place(y))))
    }

    fn with(mut self, series: Series) -> Self {
        if !series.path.is_empty() {
            self.series.push(series);
        }
        self
    }
}

const BOX_SWATCH: &str = "M1 1H17V11H1z";

fn scaled(share: f64) -> usize {
    (share.clamp(0.0, 1.0) * SIDE as f64).round() as usize
}

fn column(x: usize) -> usize {
    x * PLOT_COLUMNS / SIDE
}

fn rectangle(x: Range<usize>, y: Range<usize>) -> String {
    format!("M{} {}H{}V{}H{}z", x.start, y.start, x.end, y.end, x.start)
}
