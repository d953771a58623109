//! Dates and times of day, as people and their programs write them.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use crate::{Error, Result};

/// Formats with a two-digit year come after those with four, which `%Y` does not tell apart.
const PLAIN_DATES: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%d.%m.%y",
    "%d-%b-%y",
];
const DAY_FIRST_DATES: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST_DATES: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const FIRST_YEAR: i16 = 1900;
const CLOCKS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
const OFFSETS: [&str; 3] = ["%:z", "%z", "%:::z"];

/// Which comes first in a date such as 03/04/2027.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// It is the 3rd of April.
    DayFirst,
    /// It is the 4th of March.
    MonthFirst,
}

/// How far a clock is ahead of UTC. It is parsed from text such as `+01:00`, `-0500` or `Z`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UtcOffset(Offset);

impl FromStr for UtcOffset {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_ascii_uppercase();
        let offset = match ["Z", "UTC", "GMT"].iter().find_map(|name| text.strip_prefix(name)) {
            Some("") => Some(Offset::UTC),
            rest => {
                OFFSETS.iter().find_map(|format| BrokenDownTime::parse(format, rest.unwrap_or(&text)).ok()?.offset())
            }
        };
        offset.map(Self).ok_or(Error::InvalidTime { text, expected: "an offset from UTC, such as +01:00" })
    }
}

/// A reading of a clock: a time of day, with or without a date and an offset from UTC.
///
/// It is parsed from text such as `2027-03-04T08:00:00.5+01:00`, `4.3.2027 8:00 PM` or `08:00:00`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    pub(crate) date: Option<Date>,
    pub(crate) time: Time,
    pub(crate) offset: Option<UtcOffset>,
}

impl Moment {
    pub(crate) const MIDNIGHT: Self = Self { date: None, time: Time::midnight(), offset: None };

    pub(crate) fn parse(text: &str, order: DateOrder) -> Option<Self> {
        let text = text.replace(['\u{a0}', '\u{202f}'], " ");
        let Some(colon) = text.find(':') else {
            // Spreadsheets leave out the time at midnight.
            return Some(Self { date: Some(parse_date(text.trim(), order)?), ..Self::MIDNIGHT });
        };
        let (date, clock) = text.split_at(text[..colon].trim_end_matches(|digit: char| digit.is_ascii_digit()).len());
        let date = date.trim_matches([' ', 'T', ',', '_']);
        let date = if date.is_empty() { None } else { Some(parse_date(date, order)?) };
        let clock = clock.replace(',', ".");
        CLOCKS.iter().find_map(|format| {
            let (fields, length) = BrokenDownTime::parse_prefix(format, &clock).ok()?;
            let zone = clock.get(length..)?.trim();
            let offset = if zone.is_empty() { None } else { Some(zone.parse().ok()?) };
            // On its own, 01:30 could as well be minutes and seconds.
            let is_clear = date.is_some() || fields.second().is_some() || fields.meridiem().is_some();
            Some(Self { date, time: fields.to_time().ok().filter(|_| is_clear)?, offset })
        })
    }

    /// The two readings of `text`: day first, and month first.
    pub(crate) fn parse_both_ways(text: &str) -> [Option<Self>; 2] {
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| Self::parse(text, order))
    }

    /// The seconds from `earlier` to this. Unless both have a date, they are taken to be on one day.
    ///
    /// If only one has an offset, the other is taken to have `local`; without that, there is no answer.
    pub(crate) fn seconds_since(self, earlier: Self, local: Option<UtcOffset>) -> Option<f64> {
        let ahead = match (self.offset.or(local), earlier.offset.or(local)) {
            (Some(this), Some(that)) => this.0.seconds() - that.0.seconds(),
            (None, None) => 0,
            _ => return None,
        };
        let days = self.date.zip(earlier.date).map(|(this, that)| this.duration_since(that)).unwrap_or_default();
        Some((days + self.time.duration_since(earlier.time)).as_secs_f64() - f64::from(ahead))
    }
}

fn parse_date(text: &str, order: DateOrder) -> Option<Date> {
    let ordered = if order == DateOrder::DayFirst { &DAY_FIRST_DATES } else { &MONTH_FIRST_DATES };
    let parse = |format| BrokenDownTime::parse(format, text).ok()?.to_date().ok();
    PLAIN_DATES.iter().chain(ordered).filter_map(parse).find(|date| date.year() >= FIRST_YEAR)
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let expected = match Self::parse_both_ways(text) {
            [Some(one), Some(other)] if one != other => {
                "a date with its year first, since this one can be read two ways"
            }
            [Some(moment), _] | [_, Some(moment)] if text.contains(':') => return Ok(moment),
            _ => "a date and time, such as 2027-03-04T08:00:00",
        };
        Err(Error::InvalidTime { text: text.to_owned(), expected })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.date.iter().try_for_each(|date| write!(formatter, "{date} "))?;
        write!(formatter, "{}", self.time)?;
        self.offset.iter().try_for_each(|offset| write!(formatter, "{}", offset.0))
    }
}
