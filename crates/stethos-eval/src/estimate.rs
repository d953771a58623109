use serde::Serialize;

/// The share of resamplings beyond each end of an interval.
const TAIL: f64 = 0.025;

/// A figure over several runs, and how far to trust it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Over the runs.
    pub mean: f64,
    /// The sample standard deviation of the runs; `None` for one run.
    pub deviation: Option<f64>,
    /// The lower end of the mean's 95% bootstrap interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// One figure in each run, and its mean over the runs in each resampling.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Draws {
    pub(crate) runs: Vec<Option<f64>>,
    pub(crate) resampled: Vec<Option<f64>>,
}

impl Draws {
    pub(crate) fn estimate(&self) -> Option<Estimate> {
        let defined = |values: &[Option<f64>]| values.iter().copied().collect::<Option<Vec<f64>>>();
        let (runs, mut resampled) = (defined(&self.runs)?, defined(&self.resampled)?);
        resampled.sort_by(f64::total_cmp);
        let tail = (TAIL * resampled.len() as f64) as usize;
        let mean = runs.iter().sum::<f64>() / runs.len() as f64;
        let squares: f64 = runs.iter().map(|value| (value - mean).powi(2)).sum();
        Some(Estimate {
            mean,
            deviation: (runs.len() > 1).then(|| (squares / (runs.len() - 1) as f64).sqrt()),
            low: *resampled.get(tail)?,
            high: *resampled.iter().nth_back(tail)?,
        })
    }

    pub(crate) fn less(&self, other: &Self) -> Self {
        let less = |a: &[Option<f64>], b: &[Option<f64>]| a.iter().zip(b).map(|(&a, &b)| Some(a? - b?)).collect();
        Self { runs: less(&self.runs, &other.runs), resampled: less(&self.resampled, &other.resampled) }
    }
}
