//! Which columns of a log hold what.

const FILE: &[&str] = &["file", "filename", "path", "recording", "clip"];
const START: &[&str] = &["start", "begin", "onset", "from"];
const END: &[&str] = &["end", "stop", "offset", "to"];
const TIME: &[&str] = &["time", "timestamp", "datetime", "seconds", "t"];
/// Beside spans, only these are sure to be about running.
const STATE: &[&str] = &["state", "running", "active", "onoff"];
const VALUE: &[&str] = &["status", "value", "run", "on", "event"];
const TAG: &[&str] = &["tag", "tagname"];
/// What may follow the name of a time, as in `Start time (s)`. Any other unit would be misread.
const TIME_SUFFIXES: &[&str] = &["", "time", "s", "times", "sec", "seconds", "datetime", "timestamp"];

/// The columns of one time.
#[derive(Debug, Clone)]
pub(super) struct TimeColumns {
    pub(super) time: String,
    pub(super) date: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) enum Rows {
    /// A row is a span. It is a run, unless its state says otherwise.
    Spans { start: TimeColumns, end: TimeColumns, state: Option<String> },
    /// A row gives the state from its time on.
    Changes { time: TimeColumns, state: String },
}

/// The columns of a log, as its header spells them.
#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub(super) file: Option<String>,
    /// The signal that a historian's row is about.
    pub(super) tag: Option<String>,
    pub(super) rows: Rows,
}

impl Layout {
    /// The layout of a log with this header, if it is one.
    pub(super) fn of(header: &[String]) -> Option<Self> {
        let plain = |name: &String| name.to_lowercase().replace(|symbol: char| !symbol.is_alphanumeric(), "");
        let names: Vec<String> = header.iter().map(plain).collect();
        let find = |stems: &[&str], suffixes: &[&str]| {
            let mut wanted = stems.iter().flat_map(|stem| suffixes.iter().map(move |suffix| (*stem, *suffix)));
            let index =
                wanted.find_map(|(stem, suffix)| names.iter().position(|name| name.strip_prefix(stem) == Some(suffix)));
            index.map(|index| header[index].clone())
        };
        let named = |names: &[&str]| find(names, &[""]);
        let times = |stems: &[&str]| {
            let date = find(stems, &["date"]).or_else(|| named(&["date"]));
            Some(TimeColumns { time: find(stems, TIME_SUFFIXES)?, date })
        };
        let rows = match (times(START), times(END)) {
            (Some(start), Some(end)) => Rows::Spans { start, end, state: named(STATE) },
            _ => Rows::Changes {
                time: times(TIME).or_else(|| Some(TimeColumns { time: named(&["date"])?, date: None }))?,
                state: named(STATE).or_else(|| named(VALUE))?,
            },
        };
        Some(Self { file: named(FILE), tag: named(TAG), rows })
    }

    pub(super) fn times(&self) -> Vec<&TimeColumns> {
        match &self.rows {
            Rows::Spans { start, end, .. } => vec![start, end],
            Rows::Changes { time, .. } => vec![time],
        }
    }

    /// The columns that a table must have exactly once.
    pub(super) fn required_columns(&self) -> Vec<String> {
        self.times().into_iter().map(|columns| &columns.time).chain(&self.file).cloned().collect()
    }
}
