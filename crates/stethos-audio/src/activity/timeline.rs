//! Places the rows of a log in a recording.

use std::ops::Range;
use std::path::Path;

use stethos_table::Row;

use super::layout::TimeColumns;
use super::runs::{Stretch, stretches};
use super::sheet::Sheet;
use super::{Activity, LogOptions, time};
use crate::decode::{Decoder, broadcast_start};
use crate::{DateOrder, Error, Moment, Origin, Result};

const DAY_SECONDS: f64 = 86_400.0;

/// What a log says about one recording, or about all.
#[derive(Debug, Clone)]
pub(super) enum Timeline {
    /// Its times count from the recording's start.
    Elapsed(Activity),
    /// Its times were read off a clock.
    Clock(ClockRuns),
    /// Its times are `hh:mm:ss`, which may be either.
    Either(Activity, ClockRuns),
}

/// Runs in seconds from `epoch`.
#[derive(Debug, Clone)]
pub(super) struct ClockRuns {
    runs: Activity,
    /// The first row's time, or midnight if the log has no dates.
    epoch: Moment,
    /// From the log's earliest time to its latest.
    extent: Range<f64>,
    first_row: Origin,
}

impl Timeline {
    pub(super) fn read(sheet: &Sheet, rows: &[Row<'_>], order: DateOrder, options: &LogOptions) -> Result<Self> {
        let elapsed = stretches(sheet, rows, time::seconds).and_then(|stretches| {
            let from_start = |Stretch { seconds: Range { start, end }, line, .. }| {
                (if start.is_infinite() { end.min(0.0) } else { start }..end, sheet.origin(line))
            };
            Activity::from_rows(stretches.into_iter().filter(|stretch| stretch.is_run).map(from_start))
        });
        let Some((row, columns)) = rows.first().zip(sheet.layout.times().first().copied()) else {
            return elapsed.map(Self::Elapsed);
        };
        let first = match time::moment(row, columns, order) {
            Ok(first) => first,
            Err(error) if time::seconds(row, columns).is_err() => return Err(error),
            Err(_) => return elapsed.map(Self::Elapsed),
        };
        match (elapsed, ClockRuns::read(sheet, rows, first, order, options)) {
            (Ok(elapsed), Ok(clock)) => Ok(Self::Either(elapsed, clock)),
            (Ok(elapsed), Err(_)) if first.date.is_none() => Ok(Self::Elapsed(elapsed)),
            (_, clock) => clock.map(Self::Clock),
        }
    }

    /// The activity, if the times can count from the recording's start.
    pub(super) fn elapsed(&self) -> Option<&Activity> {
        match self {
            Self::Elapsed(activity) | Self::Either(activity, _) => Some(activity),
            Self::Clock(_) => None,
        }
    }

    /// The reading that holds for any recording, which takes dates.
    pub(super) fn into_dated(self) -> Option<Self> {
        match self {
            Self::Clock(clock) | Self::Either(_, clock) => clock.epoch.date.is_some().then_some(Self::Clock(clock)),
            Self::Elapsed(_) => None,
        }
    }

    pub(super) fn activity(&self, file: &Path, options: &LogOptions) -> Result<Activity> {
        let start = || options.start.or_else(|| broadcast_start(file));
        match self {
            Self::Elapsed(activity) => Ok(ended(activity, file)),
            Self::Clock(clock) => clock.during(file, start(), seconds_of(file), options),
            Self::Either(elapsed, clock) => {
                let Some(start) = start() else { return Ok(ended(elapsed, file)) };
                let seconds = seconds_of(file);
                let by_clock = clock.during(file, Some(start), seconds, options);
                if seconds.is_infinite() || elapsed.check_within(seconds).is_err() {
                    return by_clock;
                }
                let elapsed = elapsed.ending_with(seconds);
                match by_clock {
                    Ok(by_clock) if by_clock == elapsed || clock.ends_before(start, options) => Ok(elapsed),
                    Ok(by_clock) if options.start.is_some() => Ok(by_clock),
                    Ok(_) => {
                        Err(Error::AmbiguousTimes { origin: clock.first_row.clone(), file: file.to_owned(), start })
                    }
                    Err(_) => Ok(elapsed),
                }
            }
        }
    }
}

impl ClockRuns {
    fn read(sheet: &Sheet, rows: &[Row<'_>], first: Moment, order: DateOrder, options: &LogOptions) -> Result<Self> {
        let epoch = if first.date.is_some() { first } else { Moment { offset: first.offset, ..Moment::MIDNIGHT } };
        let time_of = |row: &Row<'_>, columns: &TimeColumns| {
            let moment = time::moment(row, columns, order)?;
            if moment.date.is_some() != epoch.date.is_some() {
                return Err(time::invalid_moment(row, columns));
            }
            let mixed = || Error::MixedZones { origin: sheet.origin(row.line()), one: moment, other: first };
            moment.seconds_since(epoch, options.utc_offset).ok_or_else(mixed)
        };
        let stretches = stretches(sheet, rows, time_of).map_err(|error| match error {
            // Its seconds count from the epoch, and would mean nothing to the reader.
            Error::ReversedSpan { origin, .. } => Error::ReversedTimes { origin },
            other => other,
        })?;
        let times = stretches.iter().flat_map(|stretch| [stretch.seconds.start, stretch.seconds.end]);
        let times = times.filter(|time| time.is_finite());
        let extent = times.clone().fold(f64::INFINITY, f64::min)..times.fold(f64::NEG_INFINITY, f64::max);
        let runs = stretches.into_iter().filter(|stretch| stretch.is_run).map(|run| (run.seconds, Origin::Memory));
        let first_row = sheet.origin(rows.first().map_or(1, Row::line));
        Ok(Self { runs: Activity::merged(runs.collect()), epoch, extent, first_row })
    }

    fn ends_before(&self, start: Moment, options: &LogOptions) -> bool {
        start.seconds_since(self.epoch, options.utc_offset).is_some_and(|from| from > self.extent.end)
    }

    /// The runs during a recording of `seconds` from `start` on.
    fn during(&self, file: &Path, start: Option<Moment>, seconds: f64, options: &LogOptions) -> Result<Activity> {
        let (origin, file) = (self.first_row.clone(), file.to_owned());
        let Some(start) = start.filter(|start| start.date.is_some() || self.epoch.date.is_none()) else {
            return Err(Error::UnknownStart { origin, file });
        };
        let Some(from) = start.seconds_since(self.epoch, options.utc_offset) else {
            return Err(Error::MixedZones { origin, one: self.epoch, other: start });
        };
        if self.epoch.date.is_none() && seconds.is_finite() && from + seconds > DAY_SECONDS {
            return Err(Error::PastMidnight { origin, file });
        }
        // A wrong date or zone must not pass for a machine at rest.
        if from + seconds <= self.extent.start || (from > self.extent.end && !self.runs.is_open()) {
            return Err(Error::OutsideLog { origin, file, start });
        }
        Ok(self.runs.excerpt(from, seconds))
    }
}

/// The activity, with a last run that has no end cut to the recording.
fn ended(activity: &Activity, file: &Path) -> Activity {
    activity.ending_with(if activity.is_open() { seconds_of(file) } else { f64::INFINITY })
}

/// The length of a recording. It is infinite if the file is no audio, which whoever reads it will report.
fn seconds_of(file: &Path) -> f64 {
    Decoder::open(file).and_then(Decoder::measure_seconds).unwrap_or(f64::INFINITY)
}
