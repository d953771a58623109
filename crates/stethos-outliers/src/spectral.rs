//! A Gaussian over levels in dB, and the test for a smooth change in a few neighbouring bands.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis, aview1};

use crate::error::{Result, check_length, check_values};
use crate::gaussian::shrinkage;
use crate::matrix::{Spread, add_to_diagonal, checked_rows, whitener};

/// No band is trusted to be steadier than this, in dB, when bands are put on one scale.
const LEAST_DEVIATION: f64 = 0.5;
const LEAST_SHRINKAGE: f64 = 0.01;
/// The deviations of the probes' bells, as shares of all bands: a line, a resonance, a region.
const WIDTHS: [f64; 3] = [1.0 / 256.0, 1.0 / 64.0, 1.0 / 16.0];

/// A Gaussian over levels in dB, with Ledoit-Wolf shrinkage towards each band's own variance.
#[derive(Debug, Clone, PartialEq)]
pub struct LevelGaussian {
    mean: Array1<f64>,
    precision: Array2<f64>,
}

/// How one row differs from a [`LevelGaussian`]'s mean.
#[derive(Debug, Clone, Default)]
pub struct Residual {
    offset: Vec<f64>,
    /// The offset times the precision.
    weighted: Vec<f64>,
}

impl LevelGaussian {
    /// Fits row-major `rows` of `dimension` values each.
    ///
    /// `variations` are further rows, about zero, that show how a row can vary. Together they count
    /// as `worth` rows towards the covariance, which helps when rows are few.
    pub fn fit(rows: &[f32], dimension: usize, variations: &[f32], worth: f64) -> Result<Self> {
        let rows = checked_rows("rows", rows, dimension)?;
        let (mean, count) = (Spread::of(rows).mean, rows.nrows() as f64);
        let mut centred = rows.mapv(f64::from) - &mean;
        if !variations.is_empty() {
            let variations = checked_rows("variations", variations, dimension)?;
            let weight = (worth / variations.nrows() as f64).sqrt();
            let all = centred.iter().copied().chain(variations.iter().map(|&value| weight * f64::from(value)));
            let (all, total): (Vec<f64>, _) = (all.collect(), rows.nrows() + variations.nrows());
            centred = checked_rows("variations", &all, dimension)?.to_owned() * (total as f64 / (count + worth)).sqrt();
        }
        let count = centred.nrows() as f64;
        let variances = centred.fold_axis(Axis(0), 0.0, |sum, value| sum + value * value) / count;
        let gains = variances.mapv(|variance| (variance + LEAST_DEVIATION.powi(2)).sqrt().recip());
        centred *= &gains;

        let mut scatter = centred.t().dot(&centred);
        let variance = scatter.diag().sum() / (count * dimension as f64);
        let shrinkage = shrinkage(&centred, &scatter, variance).max(LEAST_SHRINKAGE);
        scatter *= (1.0 - shrinkage) / count;
        add_to_diagonal(&mut scatter, shrinkage);
        let whitener = whitener(scatter.view())? * &gains;
        Ok(Self { mean, precision: whitener.t().dot(&whitener).as_standard_layout().into_owned() })
    }

    /// Rebuilds a Gaussian from its [`parts`](Self::parts).
    pub fn from_parts(parts: &[f64], dimension: usize) -> Result<Self> {
        check_values("Gaussian", parts)?;
        check_length("Gaussian", parts.len(), dimension.saturating_mul(dimension.saturating_add(1)))?;
        let (mean, precision) = parts.split_at(dimension);
        Ok(Self {
            mean: aview1(mean).to_owned(),
            precision: checked_rows("precision", precision, dimension)?.to_owned(),
        })
    }

    /// The mean, then the inverse of the covariance, row by row.
    pub fn parts(&self) -> Vec<f64> {
        self.mean.iter().chain(&self.precision).copied().collect()
    }

    /// Compares a row with the mean, in the memory of `residual`. Values that the row lacks count as NaN.
    pub fn compare(&self, row: &[f32], Residual { offset, weighted }: &mut Residual) {
        let levels = row.iter().map(|&level| f64::from(level)).chain(std::iter::repeat(f64::NAN));
        offset.clear();
        offset.extend(levels.zip(&self.mean).map(|(level, mean)| level - mean));
        weighted.clear();
        weighted.extend(self.precision.rows().into_iter().map(|row| row.dot(&aview1(offset))));
    }

    /// Replaces the values of a compared row that say nothing by what the others lead one to expect, so
    /// that they add to no distance.
    pub fn leave_out(&self, residual: &mut Residual, is_missing: impl Fn(usize) -> bool) {
        let missing: Vec<usize> =
            (0..self.mean.len().min(residual.offset.len())).filter(|&index| is_missing(index)).collect();
        let columns = self.precision.select(Axis(1), &missing);
        if !missing.is_empty()
            && let Ok(root) = whitener(columns.select(Axis(0), &missing).view())
        {
            let shift = root.t().dot(&root.dot(&aview1(&residual.weighted).select(Axis(0), &missing)));
            missing.iter().zip(&shift).for_each(|(&index, shift)| residual.offset[index] -= shift);
            residual.weighted.iter_mut().zip(columns.dot(&shift)).for_each(|(weighted, change)| *weighted -= change);
        }
    }
}

impl Residual {
    /// The row less the mean, in dB.
    pub fn offsets(&self) -> &[f64] {
        &self.offset
    }

    /// Each value's term of the squared Mahalanobis distance.
    pub fn contributions(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.offset.iter().zip(&self.weighted).map(|(offset, weighted)| offset * weighted)
    }
}

/// Bells of three widths, centred on each band: the shapes that a fault's spectrum is expected to have.
#[derive(Debug, Clone)]
pub struct Probes {
    /// One of unit length in each row.
    bells: Array2<f64>,
    gram: Array2<f64>,
}

/// [`Probes`] set against one [`LevelGaussian`], to tell where a change lies.
#[derive(Debug, Clone)]
pub struct Locator {
    /// Each bell times the precision, scaled to give a standard score.
    filters: Array2<f64>,
    /// What turns each standard score into dB at the bell's top.
    decibels: Vec<f64>,
}

/// The bell that best explains a residual.
#[derive(Debug, Clone)]
pub struct Bump {
    /// The bands under it.
    pub bands: Range<usize>,
    filter: Array1<f64>,
}

impl Probes {
    /// The probes for rows of `dimension` bands.
    pub fn new(dimension: usize) -> Self {
        let mut bells = Array2::from_shape_fn((WIDTHS.len() * dimension, dimension), |(probe, band)| {
            let distance = band.abs_diff(probe % dimension) as f64 / (WIDTHS[probe / dimension] * dimension as f64);
            // The far tails would be slow subnormal numbers.
            if distance < 8.0 { (-0.5 * distance * distance).exp() } else { 0.0 }
        });
        for mut bell in bells.rows_mut() {
            bell /= bell.dot(&bell).sqrt();
        }
        Self { gram: bells.t().dot(&bells).as_standard_layout().into_owned(), bells }
    }

    /// Σ (kᵀC⁻¹r)² over the bells k: the locally most powerful test for a small change of such a shape.
    ///
    /// The Mahalanobis distance counts all directions alike. This trusts those in which healthy rows
    /// agree. It is NaN for a residual of another dimension.
    pub fn energy(&self, residual: &Residual) -> f64 {
        let weighted = aview1(&residual.weighted);
        let terms = self.gram.rows().into_iter().zip(weighted).map(|(row, own)| own * row.dot(&weighted));
        if weighted.len() == self.gram.ncols() { terms.sum() } else { f64::NAN }
    }

    /// `None` for a Gaussian of another dimension.
    pub fn locator(&self, gaussian: &LevelGaussian) -> Option<Locator> {
        let mut filters = (gaussian.mean.len() == self.gram.ncols()).then(|| self.bells.dot(&gaussian.precision))?;
        let mut decibels = Vec::new();
        for (mut filter, bell) in filters.rows_mut().into_iter().zip(self.bells.rows()) {
            let deviation = filter.dot(&bell).sqrt();
            filter /= deviation;
            decibels.push(bell.fold(0.0, |top, &value| value.max(top)) / deviation);
        }
        Some(Locator { filters, decibels })
    }
}

impl Locator {
    /// The bell with the largest standard score. `None` for a residual of another dimension.
    pub fn locate(&self, residual: &Residual) -> Option<Bump> {
        let dimension = self.filters.ncols();
        let scores = (residual.offset.len() == dimension).then(|| self.filters.dot(&aview1(&residual.offset)))?;
        let (probe, _) = scores.iter().enumerate().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        let (centre, reach) =
            (probe % dimension, ((1.5 * WIDTHS[probe / dimension] * dimension as f64).round() as usize).max(1));
        let bands = centre.saturating_sub(reach)..dimension.min(centre + reach + 1);
        Some(Bump { bands, filter: &self.filters.row(probe) * self.decibels[probe] })
    }
}

impl Bump {
    /// The height in dB that this bell has in a residual.
    pub fn height(&self, residual: &Residual) -> f64 {
        self.filter.iter().zip(&residual.offset).map(|(weight, offset)| weight * offset).sum()
    }
}
