//! A spectrogram pooled over time, in three ways that between them show most faults.
//!
//! The loops are inlined into `dispatch!`, so that each instruction set gets its own vectorised copy.

mod selection;
mod slices;

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use self::selection::{find_cliff, select_frames};
use self::slices::{band_means, larger, mean, position_of_largest, refill, rows, sum};
use crate::Spectrogram;

/// Resamplers and codecs roll off just under the Nyquist frequency, so the top bands are left out.
const KEPT_SHARE: f64 = 0.96;
/// Cells further under the loudest are raised to this level, which tames digital silence.
const RANGE_DB: f32 = 80.0;
/// Fewer frames are repeated up to this, so that every time scale has a value.
const FEWEST_FRAMES: usize = 24;
/// The frames that a rise is measured against: half a second.
const PAST: usize = 16;
/// High enough that a machine's few own events outweigh the many frames between them.
const RISE_POWER: i32 = 4;
const GROUPS: usize = 16;
const SCALES: [usize; 4] = [1, 2, 4, 8];

/// Three pooled views of a stretch of frames, in dB.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Views {
    /// Each band's mean: the sound that is always there.
    pub steady: Vec<f32>,
    /// Each band's mean, weighted towards frames that rise above those before: the sound of events.
    pub onset: Vec<f32>,
    /// How much groups of bands fluctuate, at four time scales from the quickest: clicks and rattles.
    pub flutter: Vec<f32>,
}

/// The part of a spectrogram that [`Views`] are taken of. Used again, it allocates nothing.
#[derive(Clone, Debug)]
pub struct Pooling {
    bands: usize,
    cells: Vec<f32>,
    /// Each frame's mean level in each group of bands.
    groups: Vec<f32>,
    /// Each frame's number in the spectrogram.
    numbers: Vec<usize>,
    low_pass: Option<usize>,
    scratch: [Vec<f32>; 2],
}

impl Pooling {
    /// Takes the frames that `mask` allows, but for those at the ends and around dropouts. `None` if none is left.
    pub fn new(log_mel: &Spectrogram, mask: Option<&[bool]>) -> Option<Self> {
        let (cells, groups, numbers) = Default::default();
        Self { bands: 0, cells, groups, numbers, low_pass: None, scratch: Default::default() }.refilled(log_mel, mask)
    }

    /// Like [`Pooling::new`], in this one's memory.
    pub fn refilled(mut self, log_mel: &Spectrogram, mask: Option<&[bool]>) -> Option<Self> {
        dispatch!(Level::new(), _ => self.fill(log_mel, mask));
        (!self.numbers.is_empty()).then_some(self)
    }

    #[inline(always)]
    fn fill(&mut self, log_mel: &Spectrogram, mask: Option<&[bool]>) {
        let Self { bands, cells, groups, numbers, low_pass, scratch: [peaks, levels] } = self;
        select_frames(log_mel, mask, numbers);
        *bands = Self::kept_bands(log_mel.bands());
        cells.clear();
        cells.reserve(numbers.len() * *bands);
        refill(peaks, *bands, f32::MIN);
        for frame in numbers.iter().map(|&number| &log_mel.frame(number)[..*bands]) {
            cells.extend_from_slice(frame);
            peaks.iter_mut().zip(frame).for_each(|(peak, &level)| *peak = larger(*peak, level));
        }
        let floor = peaks.iter().copied().fold(f32::MIN, larger) - RANGE_DB;
        cells.iter_mut().for_each(|level| *level = larger(*level, floor));

        let ranges: [_; GROUPS] = std::array::from_fn(|group| Self::flutter_bands(*bands, group));
        groups.clear();
        for frame in cells.chunks_exact(*bands) {
            groups.extend(
                ranges.iter().take(*bands).map(|range| frame[range.clone()].iter().sum::<f32>() / range.len() as f32),
            );
        }
        band_means(log_mel.values(), log_mel.bands(), levels);
        *low_pass = find_cliff(levels, *bands);
    }

    /// The first band that a codec's or a resampler's low-pass filter touches, if one has emptied the top
    /// of the spectrum. Only the top quarter of the bands is searched, which is about the top octave.
    pub fn low_pass(&self) -> Option<usize> {
        self.low_pass
    }

    /// The lengths of the steady, onset and flutter views of a spectrogram of so many bands.
    pub fn view_lengths(bands: usize) -> [usize; 3] {
        let kept = Self::kept_bands(bands);
        [kept, kept, kept.min(GROUPS) * SCALES.len()]
    }

    /// The values of the flutter view at each time scale, given the length of the steady view.
    pub fn flutter_groups(kept: usize) -> usize {
        kept.clamp(1, GROUPS)
    }

    /// The bands behind one value of the flutter view, given the length of the steady view.
    pub fn flutter_bands(kept: usize, value: usize) -> Range<usize> {
        let groups = Self::flutter_groups(kept);
        let group = value % groups;
        group * kept / groups..(group + 1) * kept / groups
    }

    /// The number of frames that are pooled.
    pub fn frames(&self) -> usize {
        self.numbers.len()
    }

    /// Four stretches of a quarter of the frames each, from the first to the last.
    pub fn quarters(&self) -> [Range<usize>; 4] {
        let length = (self.frames() / 4).max(FEWEST_FRAMES);
        [0, 1, 2, 3].map(|index| (self.frames() - length) * index / 3).map(|start| start..start + length)
    }

    /// Takes the views of all frames, or of one of the [`quarters`](Self::quarters), into `views`.
    pub fn take_views(&mut self, quarter: Option<usize>, views: &mut Views) {
        dispatch!(Level::new(), _ => self.pool(quarter, views))
    }

    #[inline(always)]
    fn pool(&mut self, quarter: Option<usize>, views: &mut Views) {
        let (cells, bands, Views { steady, onset, flutter }) =
            (rows(&self.cells, self.bands, self.stretch(quarter)), self.bands, views);
        band_means(cells, bands, steady);
        refill(onset, bands, 0.0);
        let mut total = 0.0;
        each_rise(cells, steady, &mut self.scratch, |frame, rises| {
            let weight = (sum(rises, |rise| rise * rise) / bands as f32 + 1e-3).powi(RISE_POWER);
            total += weight;
            onset.iter_mut().zip(frame).for_each(|(sum, level)| *sum += weight * level);
        });
        onset.iter_mut().for_each(|sum| *sum /= total);
        self.take_flutter(quarter, flutter);
    }

    /// Takes the flutter view alone: the energy in an undecimated Haar transform.
    pub fn take_flutter(&mut self, quarter: Option<usize>, flutter: &mut Vec<f32>) {
        dispatch!(Level::new(), _ => self.pool_flutter(quarter, flutter))
    }

    #[inline(always)]
    fn pool_flutter(&mut self, quarter: Option<usize>, flutter: &mut Vec<f32>) {
        let (groups, stretch) = (self.bands.min(GROUPS), self.stretch(quarter));
        let [smooth, next] = &mut self.scratch;
        rows(&self.groups, groups, stretch).clone_into(smooth);
        refill(flutter, SCALES.len() * groups, 0.0);
        for (scale, energies) in SCALES.into_iter().zip(flutter.chunks_exact_mut(groups.max(1))) {
            next.clear();
            for (a, b) in smooth.chunks_exact(groups).zip(smooth[scale * groups..].chunks_exact(groups)) {
                energies.iter_mut().zip(a.iter().zip(b)).for_each(|(energy, (a, b))| *energy += (a - b) * (a - b));
                next.extend(a.iter().zip(b).map(|(a, b)| 0.5 * (a + b)));
            }
            energies
                .iter_mut()
                .for_each(|energy| *energy = 10.0 * (*energy / (next.len() / groups) as f32 + 0.01).log10());
            std::mem::swap(smooth, next);
        }
    }

    /// The spectrogram's frame at which `bands` rise most, beyond what the whole spectrum shares.
    pub fn sharpest_rise(&self, bands: Range<usize>) -> usize {
        let (mut heights, mut means) = (Vec::with_capacity(self.frames()), Vec::new());
        dispatch!(Level::new(), _ => {
            band_means(&self.cells, self.bands, &mut means);
            each_rise(&self.cells, &means, &mut Default::default(), |_, rises| {
                heights.push(mean(rises.get(bands.clone())) - 0.5 * mean(Some(rises)));
            });
        });
        self.numbers[position_of_largest(heights)]
    }

    /// The spectrogram's frame in the middle of the half second in which `bands` are loudest, or quietest.
    pub fn most_extreme(&self, bands: Range<usize>, loudest: bool) -> usize {
        let levels: Vec<f32> =
            self.cells.chunks_exact(self.bands).map(|frame| mean(frame.get(bands.clone()))).collect();
        let sums = levels.windows(PAST).map(|levels| sum(levels, |level| if loudest { level } else { -level }));
        self.numbers[position_of_largest(sums) + PAST / 2]
    }

    fn kept_bands(bands: usize) -> usize {
        (KEPT_SHARE * bands as f64).round() as usize
    }

    fn stretch(&self, quarter: Option<usize>) -> Range<usize> {
        quarter.and_then(|quarter| self.quarters().into_iter().nth(quarter)).unwrap_or(0..self.frames())
    }
}

/// Hands over each frame with its rise above the mean of earlier ones. The frame just before overlaps
/// it and is left out. Before the start stands the mean of all.
#[inline(always)]
fn each_rise(
    cells: &[f32],
    means: &[f32],
    [past, rises]: &mut [Vec<f32>; 2],
    mut on_frame: impl FnMut(&[f32], &[f32]),
) {
    let bands = means.len();
    let earlier =
        |frame: usize, by: usize| frame.checked_sub(by).map_or(means, |frame| rows(cells, bands, frame..frame + 1));
    means.clone_into(past);
    refill(rises, bands, 0.0);
    for (index, frame) in cells.chunks_exact(bands).enumerate() {
        let changes = earlier(index, 2).iter().zip(earlier(index, PAST + 2));
        for (((rise, past), level), (newest, oldest)) in rises.iter_mut().zip(past.iter_mut()).zip(frame).zip(changes) {
            *past += (newest - oldest) / PAST as f32;
            *rise = larger(level - *past, 0.0);
        }
        on_frame(frame, rises);
    }
}
