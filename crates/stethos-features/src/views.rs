//! A spectrogram pooled over time, in three ways that between them show most faults.

use std::ops::Range;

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
/// A fall of this many dB within a few bands, with nothing above it, is a filter's work and no machine's.
const CLIFF_DB: f32 = 25.0;
const CLIFF_WIDTH: usize = 4;
const GROUPS: usize = 16;
const SCALES: [usize; 4] = [1, 2, 4, 8];

/// Three pooled views of a stretch of frames, in dB.
#[derive(Clone, Debug, PartialEq)]
pub struct Views {
    /// Each band's mean: the sound that is always there.
    pub steady: Vec<f32>,
    /// Each band's mean, weighted towards frames that rise above those before: the sound of events.
    pub onset: Vec<f32>,
    /// How much groups of bands fluctuate, at four time scales from the quickest: clicks and rattles.
    pub flutter: Vec<f32>,
}

/// The part of a spectrogram that [`Views`] are taken of.
#[derive(Clone, Debug)]
pub struct Pooling {
    bands: usize,
    cells: Vec<f32>,
    /// Each frame's mean level in each group of bands.
    groups: Vec<f32>,
    /// Each frame's number in the spectrogram.
    numbers: Vec<usize>,
}

impl Pooling {
    /// Takes the frames that `mask` allows, but for the two padded ones at the ends. `None` if none is left.
    pub fn new(log_mel: &Spectrogram, mask: Option<&[bool]>) -> Option<Self> {
        let allowed = (1..log_mel.frames().saturating_sub(1))
            .filter(|&frame| mask.is_none_or(|mask| mask.get(frame) == Some(&true)));
        let numbers: Vec<usize> = allowed.clone().cycle().take(allowed.count().max(FEWEST_FRAMES)).collect();
        let bands = Self::kept_bands(log_mel.bands());
        let (mut cells, mut peaks) = (Vec::with_capacity(numbers.len() * bands), vec![f32::MIN; bands]);
        for frame in numbers.iter().map(|&number| &log_mel.frame(number)[..bands]) {
            cells.extend_from_slice(frame);
            peaks.iter_mut().zip(frame).for_each(|(peak, &level)| *peak = larger(*peak, level));
        }
        let floor = peaks.into_iter().fold(f32::MIN, larger) - RANGE_DB;
        cells.iter_mut().for_each(|level| *level = larger(*level, floor));

        let ranges: Vec<_> = (0..bands.min(GROUPS)).map(|group| Self::flutter_bands(bands, group)).collect();
        let mut groups = Vec::with_capacity(numbers.len() * ranges.len());
        for frame in cells.chunks_exact(bands) {
            groups.extend(ranges.iter().map(|range| frame[range.clone()].iter().sum::<f32>() / range.len() as f32));
        }
        (!numbers.is_empty()).then_some(Self { bands, cells, groups, numbers })
    }

    /// The first band that a codec's or a resampler's low-pass filter touches, if one has emptied the top
    /// of the spectrum. Only the upper half of the bands is searched.
    pub fn low_pass(log_mel: &Spectrogram) -> Option<usize> {
        let levels = band_means(log_mel.values(), log_mel.bands());
        let fall = |band: usize| {
            let below = levels[band.saturating_sub(2 * CLIFF_WIDTH)..band].iter().copied().fold(f32::MAX, f32::min);
            below - levels[band + CLIFF_WIDTH..].iter().copied().fold(f32::MIN, larger)
        };
        (levels.len() / 2
            ..Self::kept_bands(levels.len())
                .saturating_sub(CLIFF_WIDTH / 2)
                .min(levels.len().saturating_sub(CLIFF_WIDTH)))
            .find(|&band| fall(band) > CLIFF_DB)
    }

    /// The lengths of the steady, onset and flutter views of a spectrogram of so many bands.
    pub fn view_lengths(bands: usize) -> [usize; 3] {
        let kept = Self::kept_bands(bands);
        [kept, kept, kept.min(GROUPS) * SCALES.len()]
    }

    /// The bands behind one value of the flutter view, given the length of the steady view.
    pub fn flutter_bands(kept: usize, value: usize) -> Range<usize> {
        let groups = kept.clamp(1, GROUPS);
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

    /// The views of all frames, or of one of the [`quarters`](Self::quarters).
    pub fn views(&self, quarter: Option<usize>) -> Views {
        let cells = rows(&self.cells, self.bands, self.stretch(quarter));
        let steady = band_means(cells, self.bands);
        let (mut onset, mut total) = (vec![0.0; self.bands], 0.0);
        each_rise(cells, &steady, |frame, rises| {
            let weight = (sum(rises, |rise| rise * rise) / self.bands as f32 + 1e-3).powi(RISE_POWER);
            total += weight;
            onset.iter_mut().zip(frame).for_each(|(sum, level)| *sum += weight * level);
        });
        onset.iter_mut().for_each(|sum| *sum /= total);
        Views { steady, onset, flutter: self.flutter(quarter) }
    }

    /// The flutter view alone: the energy in an undecimated Haar transform.
    pub fn flutter(&self, quarter: Option<usize>) -> Vec<f32> {
        let groups = self.bands.min(GROUPS);
        let (mut smooth, mut flutter) = (rows(&self.groups, groups, self.stretch(quarter)).to_vec(), Vec::new());
        for scale in SCALES {
            let pairs = || smooth.iter().zip(&smooth[scale * groups..]);
            let details: Vec<f32> = pairs().map(|(a, b)| (a - b) * (a - b)).collect();
            flutter.extend(band_means(&details, groups).into_iter().map(|energy| 10.0 * (energy + 0.01).log10()));
            smooth = pairs().map(|(a, b)| 0.5 * (a + b)).collect();
        }
        flutter
    }

    /// The spectrogram's frame at which `bands` rise most, beyond what the whole spectrum shares.
    pub fn sharpest_rise(&self, bands: Range<usize>) -> usize {
        let mut heights = Vec::with_capacity(self.frames());
        each_rise(&self.cells, &band_means(&self.cells, self.bands), |_, rises| {
            heights.push(mean(rises.get(bands.clone())) - 0.5 * mean(Some(rises)));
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
fn each_rise(cells: &[f32], means: &[f32], mut on_frame: impl FnMut(&[f32], &[f32])) {
    let bands = means.len();
    let earlier =
        |frame: usize, by: usize| frame.checked_sub(by).map_or(means, |frame| rows(cells, bands, frame..frame + 1));
    let (mut past, mut rises) = (means.to_vec(), vec![0.0; bands]);
    for (index, frame) in cells.chunks_exact(bands).enumerate() {
        let changes = earlier(index, 2).iter().zip(earlier(index, PAST + 2));
        for (((rise, past), level), (newest, oldest)) in rises.iter_mut().zip(&mut past).zip(frame).zip(changes) {
            *past += (newest - oldest) / PAST as f32;
            *rise = larger(level - *past, 0.0);
        }
        on_frame(frame, &rises);
    }
}

fn rows(values: &[f32], width: usize, rows: Range<usize>) -> &[f32] {
    &values[rows.start * width..rows.end * width]
}

fn band_means(cells: &[f32], bands: usize) -> Vec<f32> {
    let mut sums = vec![0.0; bands];
    for frame in cells.chunks_exact(bands) {
        sums.iter_mut().zip(frame).for_each(|(sum, level)| *sum += level);
    }
    sums.into_iter().map(|sum| sum / (cells.len() / bands) as f32).collect()
}

/// Unlike `f32::max`, this is one vector instruction. No value here is NaN.
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Eight sums side by side, which the compiler may not arrange by itself.
fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let ((chunks, rest), mut sums) = (values.as_chunks::<8>(), [0.0; 8]);
    for chunk in chunks {
        sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += term(value));
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

fn mean(values: Option<&[f32]>) -> f32 {
    values.map_or(0.0, |values| sum(values, |value| value) / values.len().max(1) as f32)
}

fn position_of_largest(values: impl IntoIterator<Item = f32>) -> usize {
    values.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(position, _)| position)
}
