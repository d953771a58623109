//! Results as text, CSV, JSON and Markdown.

use std::path::Path;

use stethos_eval::{Estimate, SummaryRow};
use stethos_table::{aligned, printable, spreadsheet_safe_path};

use super::{Results, Standing};

const UNDEFINED: &str = "undefined";
const FIGURES: [&str; 7] = ["auc", "pauc", "precision", "recall", "f1", "official_score", "gain"];

type Rows = Vec<Vec<String>>;

/// A form of the results. Figures are fractions in all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns.
    Text,
    /// One row for each section, domain and mean, with every figure at full precision.
    Csv,
    /// All of [`Results`].
    Json,
    /// The tables of the text.
    Markdown,
}

impl Format {
    pub(super) const ALL: [Self; 4] = [Self::Text, Self::Csv, Self::Json, Self::Markdown];

    /// Its file in the output folder.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Text => "results.txt",
            Self::Csv => "results.csv",
            Self::Json => "results.json",
            Self::Markdown => "results.md",
        }
    }
}

impl Results {
    /// The results in one of their forms.
    pub fn table(&self, format: Format) -> String {
        match format {
            Format::Text => self.for_people(aligned, printable),
            Format::Markdown => self.for_people(markdown, escaped),
            Format::Json => serde_json::to_string_pretty(self).unwrap_or_default() + "\n",
            Format::Csv => self.csv().unwrap_or_default(),
        }
    }

    fn for_people(&self, table: fn(&[Vec<String>]) -> String, text: fn(String) -> String) -> String {
        let seeds: Vec<String> = self.record.seeds.iter().map(u64::to_string).collect();
        let mut parts = Vec::new();
        if !self.standings.is_empty() {
            parts.extend([table(&self.details()), table(&self.official_scores())]);
            let spread = if seeds.len() > 1 { " ± is the standard deviation over seeds." } else { "" };
            let (layout, seeds) = (self.record.layout, seeds.join(", "));
            parts.push(format!("{layout}; seeds: {seeds}. Brackets hold 95% bootstrap intervals.{spread}\n"));
        }
        parts.extend(self.caveats.iter().map(|caveat| text(format!("Note: {caveat}")) + "\n"));
        parts.extend(self.failures.iter().map(|failure| text(format!("Failed: {failure}")) + "\n"));
        parts.join("\n")
    }

    fn details(&self) -> Rows {
        let mut rows =
            vec![["method", "machine", "section", "domain", "AUC", "pAUC", "F1"].map(str::to_owned).to_vec()];
        for standing in &self.standings {
            rows.extend(standing.summary.rows.iter().map(|row| {
                let figures = [with_interval(row.auc), with_interval(row.pauc), plain(row.f1)];
                [self.title(standing)].into_iter().chain(place(row)).chain(figures).collect()
            }));
        }
        rows
    }

    fn official_scores(&self) -> Rows {
        let mut titles = vec!["method".to_owned(), "official score".to_owned()];
        let compared = self.standings.iter().any(|standing| standing.gain.is_some());
        titles.extend(self.standings.first().filter(|_| compared).map(|first| format!("gain over {}", first.method)));
        let row = |standing: &Standing| {
            let gain = compared.then(|| standing.gain.map(|gain| with_interval(Some(gain))).unwrap_or_default());
            [self.title(standing), with_interval(standing.summary.official_score)].into_iter().chain(gain).collect()
        };
        [titles].into_iter().chain(self.standings.iter().map(row)).collect()
    }

    fn title(&self, standing: &Standing) -> String {
        let one_set = self.standings.iter().all(|other| other.set == standing.set);
        if one_set { standing.method.clone() } else { format!("{} ({})", standing.method, standing.set.name()) }
    }

    fn csv(&self) -> Option<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let figures =
            FIGURES.iter().flat_map(|figure| ["", "_sd", "_low", "_high"].map(|part| format!("{figure}{part}")));
        writer
            .write_record(
                ["method", "set", "machine", "section", "domain"].map(str::to_owned).into_iter().chain(figures),
            )
            .ok()?;
        for Standing { method, set, gain, summary } in &self.standings {
            for row in &summary.rows {
                let names = [method.clone(), set.name().to_owned()].into_iter().chain(place(row));
                let is_total = row.machine.is_none();
                let own = [row.auc, row.pauc, row.precision, row.recall, row.f1].map(Some);
                let totals = [is_total.then_some(summary.official_score), gain.filter(|_| is_total).map(Some)];
                let cells = own.into_iter().chain(totals).flat_map(|figure| figure.map(cells).unwrap_or_default());
                writer.write_record(names.map(|name| spreadsheet_safe_path(Path::new(&name))).chain(cells)).ok()?;
            }
        }
        String::from_utf8(writer.into_inner().ok()?).ok()
    }
}

fn place(row: &SummaryRow) -> [String; 3] {
    [
        row.machine.as_deref().unwrap_or("all").to_owned(),
        row.section.as_deref().unwrap_or("mean").to_owned(),
        row.domain.map(|domain| domain.to_string()).unwrap_or_default(),
    ]
}

fn cells(figure: Option<Estimate>) -> [String; 4] {
    let Some(Estimate { mean, deviation, low, high, .. }) = figure else {
        return [UNDEFINED, "", "", ""].map(str::to_owned);
    };
    [Some(mean), deviation, Some(low), Some(high)].map(|value| value.map(|value| value.to_string()).unwrap_or_default())
}

fn plain(figure: Option<Estimate>) -> String {
    let Some(Estimate { mean, deviation, .. }) = figure else { return UNDEFINED.to_owned() };
    format!("{mean:.4}{}", deviation.map(|deviation| format!(" ± {deviation:.4}")).unwrap_or_default())
}

fn with_interval(figure: Option<Estimate>) -> String {
    plain(figure) + &figure.map(|figure| format!(" [{:.3}, {:.3}]", figure.low, figure.high)).unwrap_or_default()
}

fn markdown(rows: &[Vec<String>]) -> String {
    let line =
        |row: &Vec<String>| format!("| {} |\n", row.iter().cloned().map(escaped).collect::<Vec<_>>().join(" | "));
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.insert(1, "|---".repeat(rows[0].len()) + "|\n");
    lines.concat()
}

/// Keeps a name from becoming markup. A bracket makes a link only when a parenthesis follows it.
fn escaped(text: String) -> String {
    let mut safe = String::new();
    for character in printable(text).chars() {
        if "\\`*_<>|&~$".contains(character) || character == '(' && safe.ends_with(']') {
            safe.push('\\');
        }
        safe.push(character);
    }
    safe
}
