//! The times in an on/off log.

use stethos_table::Row;

use super::layout::TimeColumns;
use super::sheet::Sheet;
use crate::{DateOrder, Error, Moment, Result};

const EXPECTED_MOMENT: &str =
    "seconds, hh:mm:ss.fff, or a date and time such as 2027-03-04 08:00:00, alike in all rows";

/// The cell as seconds, from a plain number or a time with colons.
pub(super) fn seconds(row: &Row<'_>, columns: &TimeColumns) -> Result<f64> {
    let column = &columns.time;
    Ok(match row.text(column) {
        Some(text) if text.contains(':') => parse_clock(text)
            .ok_or_else(|| row.invalid(column, "seconds or hh:mm:ss.fff from the start of the clip"))?,
        _ => row.number(column)?,
    })
}

/// The cell as a reading of a clock, with the date from its own column if it has none.
pub(super) fn moment(row: &Row<'_>, columns: &TimeColumns, order: DateOrder) -> Result<Moment> {
    let text = row.required_text(&columns.time)?;
    let dated = moment_text(row, columns).and_then(|text| Moment::parse(&text, order));
    dated.or_else(|| Moment::parse(text, order)).ok_or_else(|| invalid_moment(row, columns))
}

pub(super) fn invalid_moment(row: &Row<'_>, columns: &TimeColumns) -> Error {
    let has_good_time = row.text(&columns.time).is_some_and(|text| parse_clock(text).is_some());
    match columns.date.as_ref().filter(|_| has_good_time) {
        Some(date) => row.invalid(date, "a date such as 2027-03-04, alike in all rows").into(),
        None => row.invalid(&columns.time, EXPECTED_MOMENT).into(),
    }
}

/// The order of day and month, from the first date that can be read in one way only.
pub(super) fn date_order(sheet: &Sheet) -> Result<DateOrder> {
    let (times, mut ambiguous) = (sheet.layout.times(), None);
    for (row, columns) in sheet.rows().flat_map(|row| times.iter().map(move |columns| (row, columns))) {
        let Some(text) = moment_text(&row, columns) else { continue };
        match Moment::parse_both_ways(&text) {
            [Some(_), None] => return Ok(DateOrder::DayFirst),
            [None, Some(_)] => return Ok(DateOrder::MonthFirst),
            [one, other] if one != other => drop(ambiguous.get_or_insert((row.line(), text))),
            _ => {}
        }
    }
    ambiguous
        .map_or(Ok(DateOrder::DayFirst), |(line, text)| Err(Error::AmbiguousDate { origin: sheet.origin(line), text }))
}

/// The date and time together, unless the time is a plain number.
fn moment_text(row: &Row<'_>, columns: &TimeColumns) -> Option<String> {
    let time = row.text(&columns.time).filter(|_| row.number(&columns.time).is_err())?;
    let has_own_date = || Moment::parse_both_ways(time).iter().flatten().any(|moment| moment.date.is_some());
    match columns.date.as_ref().and_then(|column| row.text(column)) {
        Some(date) if !has_own_date() => Some(format!("{date} {time}")),
        _ => Some(time.to_owned()),
    }
}

/// Parses `hh:mm:ss[.fff]` and `mm:ss.fff`. A bare `01:30` could be hours or minutes, so it fails.
fn parse_clock(text: &str) -> Option<f64> {
    if !text.bytes().all(|byte| byte.is_ascii_digit() || b":.,".contains(&byte)) {
        return None;
    }
    let text = text.replace(',', ".");
    let (hours, minutes, seconds) = match text.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => (hours, minutes, seconds),
        [minutes, seconds] if seconds.contains('.') => ("0", minutes, seconds),
        _ => return None,
    };
    let (hours, minutes, seconds): (u32, u32, f64) =
        (hours.parse().ok()?, minutes.parse().ok()?, seconds.parse().ok()?);
    (minutes < 60 && seconds < 60.0).then(|| f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
}
