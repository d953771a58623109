use stethos_features::{Pooling, Views};

/// All that the profile keeps of an excerpt: about 900 numbers.
#[derive(Debug, PartialEq)]
pub(super) struct Summary {
    pub(super) whole: Views,
    pub(super) frames: f32,
    /// The second quarter, which shows how scores grow as clips get shorter.
    pub(super) quarter: Views,
    pub(super) quarter_frames: f32,
    /// Each quarter's flutter less the mean of the four, which shows how it varies by chance.
    /// It is scaled up by what taking that mean costs.
    pub(super) flutter_variations: Vec<f32>,
}

impl Summary {
    pub(super) fn of(pooling: &mut Pooling) -> Self {
        let (mut whole, mut quarter, mut flutters) = <(Views, Views, [Vec<f32>; 4])>::default();
        pooling.take_views(None, &mut whole);
        pooling.take_views(Some(1), &mut quarter);
        flutters.iter_mut().enumerate().for_each(|(quarter, flutter)| pooling.take_flutter(Some(quarter), flutter));
        let mean = |index: usize| flutters.iter().map(|flutter| flutter[index]).sum::<f32>() / 4.0;
        let variations = flutters.iter().flat_map(|flutter| {
            flutter.iter().enumerate().map(|(index, value)| (value - mean(index)) / 0.75f32.sqrt())
        });
        Self {
            whole,
            frames: pooling.frames() as f32,
            quarter,
            quarter_frames: pooling.quarters()[1].len() as f32,
            flutter_variations: variations.collect(),
        }
    }

    /// The number of [`Summary::values`], for a log-mel of so many bands.
    pub(super) fn length(bands: usize) -> usize {
        let [steady, onset, flutter] = Pooling::view_lengths(bands);
        2 + 2 * (steady + onset) + 6 * flutter
    }

    pub(super) fn values(&self) -> impl Iterator<Item = f32> {
        let views =
            [&self.whole, &self.quarter].into_iter().flat_map(|views| [&views.steady, &views.onset, &views.flutter]);
        [self.frames, self.quarter_frames].into_iter().chain(views.chain([&self.flutter_variations]).flatten().copied())
    }

    /// The inverse of [`Summary::values`], for as many values as [`Summary::length`] says.
    pub(super) fn from_values(values: &[f32], bands: usize) -> Self {
        let mut rest = values[2..].iter().copied();
        let mut views = || {
            let [steady, onset, flutter] =
                Pooling::view_lengths(bands).map(|length| rest.by_ref().take(length).collect());
            Views { steady, onset, flutter }
        };
        let (whole, quarter) = (views(), views());
        Self { whole, frames: values[0], quarter, quarter_frames: values[1], flutter_variations: rest.collect() }
    }
}
