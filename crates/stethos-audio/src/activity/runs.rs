//! From the rows of a log to the spans in which the machine ran.

use std::ops::Range;

use stethos_table::Row;

use super::layout::{Rows, TimeColumns};
use super::sheet::Sheet;
use crate::{Error, Result};

const ON: [&str; 6] = ["on", "run", "running", "start", "started", "active"];
const OFF: [&str; 5] = ["off", "stop", "stopped", "idle", "inactive"];

/// A stretch of time that a log tells about. It is infinite where the log leaves it open.
#[derive(Debug, Clone)]
pub(super) struct Stretch {
    pub(super) seconds: Range<f64>,
    pub(super) is_run: bool,
    pub(super) line: usize,
}

/// What the `rows` of one recording say, in the seconds that `time_of` finds in a row's columns.
pub(super) fn stretches(
    sheet: &Sheet,
    rows: &[Row<'_>],
    time_of: impl Fn(&Row<'_>, &TimeColumns) -> Result<f64>,
) -> Result<Vec<Stretch>> {
    match &sheet.layout.rows {
        Rows::Spans { start, end, state } => {
            // A column without a single state in it is about something else.
            let state = state.as_deref().filter(|column| rows.iter().any(|row| state_of(row, column).is_ok()));
            let span = |row: &Row<'_>| {
                let from = time_of(row, start)?;
                let to = if row.text(&end.time).is_some() { time_of(row, end)? } else { f64::INFINITY };
                let is_run = match state.map(|column| state_of(row, column)) {
                    Some(Err(error)) if !sheet.is_track => return Err(error),
                    Some(Ok(is_run)) => is_run,
                    _ => true,
                };
                Ok(Stretch { seconds: from..to, is_run, line: row.line() })
            };
            check_spans(sheet, rows.iter().map(span).collect::<Result<_>>()?)
        }
        Rows::Changes { time, state } => {
            let change = |row: &Row<'_>| {
                Ok(Stretch {
                    seconds: time_of(row, time)?..f64::INFINITY,
                    is_run: state_of(row, state)?,
                    line: row.line(),
                })
            };
            join_changes(sheet, rows.iter().map(change).collect::<Result<_>>()?)
        }
    }
}

fn state_of(row: &Row<'_>, column: &str) -> Result<bool> {
    let cell = row.required_text(column)?;
    let is_any = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if is_any(&ON) || is_any(&OFF) {
        return Ok(is_any(&ON));
    }
    row.flag(column).map_err(|_| row.invalid(column, "1 or 0, on or off, true or false, run or stop").into())
}

fn check_spans(sheet: &Sheet, spans: Vec<Stretch>) -> Result<Vec<Stretch>> {
    let last_start = spans.iter().map(|span| span.seconds.start).fold(f64::NEG_INFINITY, f64::max);
    for &Stretch { seconds: Range { start, end }, line, .. } in &spans {
        if end < start {
            return Err(Error::ReversedSpan { origin: sheet.origin(line), start, end });
        }
        if end.is_infinite() && start < last_start {
            return Err(Error::UnendedRun { origin: sheet.origin(line) });
        }
    }
    Ok(spans)
}

/// Ends each state at the next one.
fn join_changes(sheet: &Sheet, mut changes: Vec<Stretch>) -> Result<Vec<Stretch>> {
    let time = |change: &Stretch| change.seconds.start;
    // Rows at one time keep the order in which they were logged, which only a sorted log tells.
    if !changes.is_sorted_by_key(time) {
        changes.reverse();
    }
    let was_sorted = changes.is_sorted_by_key(time);
    changes.sort_by(|a, b| time(a).total_cmp(&time(b)));
    changes.dedup_by(|a, b| time(a) == time(b) && a.is_run == b.is_run);
    for index in 1..changes.len() {
        let now = time(&changes[index]);
        if !was_sorted && now == time(&changes[index - 1]) {
            return Err(Error::ContradictoryStates { origin: sheet.origin(changes[index].line) });
        }
        changes[index - 1].seconds.end = now;
    }
    // A log that starts by repeating "off" holds samples, so its first row is no change.
    if let Some(first) = changes.first().filter(|first| !first.is_run && changes.get(1).is_none_or(|next| next.is_run))
    {
        changes.push(Stretch { seconds: f64::NEG_INFINITY..time(first), is_run: true, line: first.line });
    }
    Ok(changes)
}
