//! Printing verdicts.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use serde_json::{Map, Value, json};
use stethos::{Clip, Reason, Verdict};
use stethos_table::spreadsheet_safe_bytes;

use crate::console::printable;
use crate::table::write_table;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub(crate) enum Format {
    /// Aligned columns, for people
    #[default]
    Table,
    /// file,score,threshold,anomalous,…
    Csv,
    /// An array with one object for each row
    Json,
}

/// One clip, or one window of it.
struct Row<'a> {
    file: &'a Path,
    score: f64,
    threshold: f64,
    anomalous: bool,
    seconds: Option<(f64, f64)>,
    p_value: Option<f64>,
    reason: Option<Reason>,
    /// Those of a long clip.
    stretches: &'a [Range<f64>],
}

impl Row<'_> {
    /// The fields for programs, in the order of the CSV's columns.
    fn fields(&self) -> Map<String, Value> {
        let mut fields = vec![
            ("file", json!(self.file.to_string_lossy())),
            ("score", json!(self.score)),
            ("threshold", json!(self.threshold)),
            ("anomalous", json!(self.anomalous)),
        ];
        fields.extend(
            self.seconds.into_iter().flat_map(|(start, end)| [("start", rounded(start, 3)), ("end", rounded(end, 3))]),
        );
        let reason = |value: fn(Reason) -> Value| self.reason.map_or(Value::Null, value);
        fields.extend([
            ("p_value", json!(self.p_value)),
            ("change", reason(|reason| json!(reason.change))),
            ("change_db", reason(|reason| rounded(reason.decibels, 1))),
            ("low_hz", reason(|reason| rounded(reason.low_hz, 0))),
            ("high_hz", reason(|reason| rounded(reason.high_hz, 0))),
            ("time", reason(|reason| rounded(reason.time, 3))),
        ]);
        let stretch =
            |stretch: &Range<f64>| json!({"start": rounded(stretch.start, 3), "end": rounded(stretch.end, 3)});
        fields.extend(self.seconds.is_none().then(|| ("stretches", self.stretches.iter().map(stretch).collect())));
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// The columns for people, with their titles.
    fn cells(&self) -> Vec<(&'static str, String)> {
        let mut cells = vec![("file", self.file.display().to_string())];
        cells.extend(
            self.seconds
                .into_iter()
                .flat_map(|(start, end)| [("start", format!("{start:.1}")), ("end", format!("{end:.1}"))]),
        );
        cells.extend([("score", format!("{:.3}", self.score)), ("threshold", format!("{:.3}", self.threshold))]);
        cells.extend(self.p_value.map(|p| ("p-value", format!("{p:.3}"))));
        cells.push(("verdict", if self.anomalous { "ANOMALOUS" } else { "healthy" }.to_owned()));
        cells
            .extend(self.reason.map(|reason| ("why", if self.anomalous { reason.to_string() } else { String::new() })));
        cells
    }

    fn write_stretches(&self, output: &mut impl Write) -> io::Result<()> {
        let clock = |seconds: f64| {
            let seconds = seconds.round() as u64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        };
        self.stretches.iter().try_for_each(|stretch| {
            let file = printable(self.file.display());
            writeln!(output, "{file} is anomalous from {} to {}", clock(stretch.start), clock(stretch.end))
        })
    }
}

fn rounded(value: f64, decimals: i32) -> Value {
    json!((value * 10f64.powi(decimals)).round() / 10f64.powi(decimals))
}

/// Writes a row for each clip to standard output, or with `by_window` one for each window.
pub(crate) fn print(verdicts: &[(&Clip, Verdict)], format: Format, by_window: bool) -> io::Result<()> {
    let mut rows = Vec::new();
    for (clip, verdict) in verdicts {
        let (file, &Verdict { score, threshold, anomalous, p_value, reason, .. }) =
            (clip.path().unwrap_or(Path::new("")), verdict);
        let stretches = if verdict.windows.len() > 1 { &verdict.stretches[..] } else { &[] };
        let whole = Row { file, score, threshold, anomalous, seconds: None, p_value, reason, stretches };
        if by_window {
            rows.extend(verdict.windows.iter().map(|window| Row {
                score: window.score.value,
                anomalous: window.anomalous,
                seconds: Some((window.start, window.end)),
                p_value: window.p_value,
                reason: window.reason,
                ..whole
            }));
        } else {
            rows.push(whole);
        }
    }
    let mut output = BufWriter::new(io::stdout().lock());
    match format {
        Format::Table => {
            let titles = rows.first().map(|row| row.cells().into_iter().map(|(title, _)| title.to_owned()).collect());
            let cells = rows.iter().map(|row| row.cells().into_iter().map(|(_, cell)| cell).collect());
            write_table(&mut output, &titles.into_iter().chain(cells).collect::<Vec<_>>())?;
            rows.iter().filter(|_| !by_window).try_for_each(|row| row.write_stretches(&mut output))?;
        }
        Format::Csv => output.write_all(&csv(&rows, by_window)?)?,
        Format::Json => writeln!(output, "{:#}", rows.iter().map(Row::fields).collect::<Value>())?,
    }
    output.flush()
}

fn csv(rows: &[Row], by_window: bool) -> io::Result<Vec<u8>> {
    let seconds = by_window.then_some((0.0, 0.0));
    let blank = Row {
        file: Path::new(""),
        score: 0.0,
        threshold: 0.0,
        anomalous: false,
        seconds,
        p_value: None,
        reason: None,
        stretches: &[],
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(blank.fields().keys())?;
    for row in rows {
        writer.write_field(spreadsheet_safe_bytes(row.file))?;
        writer.write_record(row.fields().values().skip(1).map(|value| {
            match value {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                Value::Array(stretches) => stretches
                    .iter()
                    .map(|stretch| format!("{} to {}", stretch["start"], stretch["end"]))
                    .collect::<Vec<_>>()
                    .join("; "),
                other => other.to_string(),
            }
        }))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}
