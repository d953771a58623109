//! Where a value lies on an axis, and which values get a label.

use std::ops::Range;

use crate::text;

/// As many labels as fit on a phone.
const MOST_STEPS: f64 = 6.0;

#[derive(Clone)]
pub(crate) struct Axis {
    pub(super) title: String,
    pub(super) ticks: Vec<Tick>,
    scale: Scale,
}

#[derive(Clone)]
pub(super) struct Tick {
    pub(super) percent: f64,
    pub(super) label: String,
}

#[derive(Clone)]
enum Scale {
    Linear(Range<f64>),
    /// Of the exponents.
    Logarithmic(Range<f64>),
    /// Rising values that lie evenly spaced.
    Bands(Vec<f64>),
}

impl Axis {
    /// For things numbered from 1.
    pub(crate) fn count(title: &str, count: usize) -> Self {
        let range = 0.5..count as f64 + 0.5;
        let ticks = multiples(&range, round_step(&range).max(1.0));
        Self::new(title, Scale::Linear(range), ticks, |value| value.to_string())
    }

    /// From 0 to 100%.
    pub(crate) fn share(title: &str) -> Self {
        Self::new(title, Scale::Linear(0.0..1.0), [0.0, 0.5, 1.0], |value| format!("{}%", value * 100.0))
    }

    pub(crate) fn time(seconds: Range<f64>) -> Self {
        const HOUR: f64 = 3600.0;
        // Labels with hours are wider.
        let least = (seconds.end - seconds.start) / if seconds.end < HOUR { MOST_STEPS } else { 4.0 };
        let steps = [1.0, 60.0].into_iter().flat_map(|unit| [1.0, 2.0, 5.0, 10.0, 15.0, 30.0].map(|step| step * unit));
        let step = steps.into_iter().find(|&step| step >= least).unwrap_or((least / HOUR).ceil() * HOUR);
        Self::new("Time", Scale::Linear(seconds.clone()), multiples(&seconds, step), text::clock)
    }

    /// In octaves, over bands whose `borders` are in Hz.
    pub(crate) fn frequency(borders: Vec<f64>) -> Self {
        let range = extent(borders.iter().copied());
        let octaves = (0..12).map(|octave| 250.0 * f64::from(1 << octave)).filter(|hertz| range.contains(hertz));
        let label = |hertz: f64| if hertz < 1000.0 { hertz.to_string() } else { format!("{}k", hertz / 1000.0) };
        let mut axis = Self::new("Frequency (Hz)", Scale::Bands(borders), octaves, label);
        axis.ticks.dedup_by(|next, last| next.percent - last.percent < 8.0);
        axis
    }

    /// A linear axis with room for all `values`.
    pub(crate) fn fitting(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let range = padded(extent(values));
        let step = round_step(&range);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        Self::new(title, Scale::Linear(range.clone()), multiples(&range, step), |value| format!("{value:.decimals$}"))
    }

    /// Like [`Axis::fitting`], but logarithmic where one gross value would flatten all others.
    pub(crate) fn fitting_any_scale(title: &str, values: impl Iterator<Item = f64> + Clone) -> Self {
        let Range { start: least, end: most } = extent(values.clone());
        if least <= 0.0 || most < 30.0 * least {
            return Self::fitting(title, values);
        }
        let exponents = padded(least.log10()..most.log10());
        let multiples_of_decade: &[f64] = if most < 3000.0 * least { &[1.0, 3.0] } else { &[1.0] };
        let whole = exponents.start.floor()..exponents.end;
        let ticks = multiples(&whole, round_step(&whole).max(1.0))
            .flat_map(|exponent| multiples_of_decade.iter().map(move |multiple| multiple * 10f64.powf(exponent)))
            .filter(|value| exponents.contains(&value.log10()));
        let label = |value: f64| {
            if (1e-3..1e5).contains(&value) { (value as f32).to_string() } else { format!("{value:.0e}") }
        };
        Self::new(&format!("{title} (log scale)"), Scale::Logarithmic(exponents.clone()), ticks, label)
    }

    /// The share of the axis that lies before `value`.
    pub(super) fn place(&self, value: f64) -> f64 {
        let within = |range: &Range<f64>, value: f64| (value - range.start) / (range.end - range.start);
        match &self.scale {
            Scale::Linear(range) => within(range, value),
            Scale::Logarithmic(exponents) => within(exponents, value.log10()),
            Scale::Bands(borders) => {
                let bands = borders.array_windows().map(|&[low, high]| within(&(low..high), value).clamp(0.0, 1.0));
                bands.sum::<f64>() / (borders.len() - 1) as f64
            }
        }
    }

    fn new(title: &str, scale: Scale, ticks: impl IntoIterator<Item = f64>, label: impl Fn(f64) -> String) -> Self {
        let axis = Self { title: title.to_owned(), ticks: Vec::new(), scale };
        let tick = |value| Tick { percent: 100.0 * axis.place(value), label: label(value) };
        Self { ticks: ticks.into_iter().map(tick).collect(), ..axis }
    }
}

/// From the least to the greatest finite value.
pub(crate) fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    let ranges = values.filter(|value| value.is_finite()).map(|value| value..value);
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0.0..1.0)
}

fn padded(range: Range<f64>) -> Range<f64> {
    let room = if range.is_empty() { range.start.abs().max(1.0) / 2.0 } else { (range.end - range.start) * 0.07 };
    range.start - room..range.end + room
}

/// The smallest step of 1, 2 or 5 times a power of ten that gives few enough labels.
fn round_step(range: &Range<f64>) -> f64 {
    let least = (range.end - range.start) / MOST_STEPS;
    let decade = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * decade).find(|&step| step >= least).unwrap_or(10.0 * decade)
}

fn multiples(range: &Range<f64>, step: f64) -> impl Iterator<Item = f64> + use<> {
    ((range.start / step).ceil() as i64..=(range.end / step).floor() as i64).map(move |index| index as f64 * step)
}
