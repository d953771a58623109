use std::ops::Range;

const SEGMENTS: usize = 8192;

/// A smooth function in a table. The special functions here would otherwise cost more than the network.
#[derive(Debug)]
pub(crate) struct Curve {
    start: f32,
    segments_per_unit: f32,
    values: Vec<f32>,
}

impl Curve {
    pub(crate) fn new(domain: Range<f32>, function: impl Fn(f64) -> f64) -> Self {
        let step = f64::from(domain.end - domain.start) / SEGMENTS as f64;
        let values =
            (0..=SEGMENTS).map(|index| function(f64::from(domain.start) + step * index as f64) as f32).collect();
        Self { start: domain.start, segments_per_unit: step.recip() as f32, values }
    }

    /// Interpolates linearly, and holds the end values outside the domain.
    #[inline]
    pub(crate) fn at(&self, x: f32) -> f32 {
        let position = ((x - self.start) * self.segments_per_unit).clamp(0.0, SEGMENTS as f32);
        let index = (position as u32).min(SEGMENTS as u32 - 1);
        let (left, right) = (self.values[index as usize], self.values[index as usize + 1]);
        left + (right - left) * (position - index as f32)
    }
}
