//! Splits text into rows of cells.

use crate::number::{parse_flag, parse_number};

const SUMMARY_CAPTIONS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

/// A row that is not blank, without its trailing empty cells.
#[derive(Debug)]
pub(crate) struct Record {
    pub(crate) line: usize,
    pub(crate) cells: Vec<String>,
}

impl Record {
    /// The indices of the cells that spell the column `name`.
    pub(crate) fn positions(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(move |&index| self.cells[index].eq_ignore_ascii_case(name))
    }

    /// Whether this holds a value or a file's name, as a title or a header does not.
    pub(crate) fn has_data(&self) -> bool {
        let is_extension = |end: &str| end.starts_with(|first: char| first.is_ascii_alphabetic());
        let is_file = |cell: &str| cell.rsplit_once('.').is_some_and(|(_, end)| is_extension(end));
        self.cells.iter().any(|cell| is_file(cell) || parse_number(cell).is_some() || parse_flag(cell).is_some())
    }

    /// Whether this is a total below a spreadsheet's data, whose rows have cells at `required`.
    pub(crate) fn is_summary(&self, required: &[usize]) -> bool {
        let cell = |index: usize| self.cells.get(index).map_or("", |cell| cell.trim_end_matches(':'));
        let is_caption = |index| SUMMARY_CAPTIONS.iter().any(|caption| cell(index).eq_ignore_ascii_case(caption));
        // In another column, the word may be a note on a real row.
        required.iter().any(|&index| is_caption(index) || (is_caption(0) && cell(index).is_empty()))
    }

    /// Whether this, the last record of `text`, has swallowed the lines below it.
    pub(crate) fn has_open_quote(&self, text: &str) -> bool {
        let quotes: usize = text.lines().skip(self.line - 1).map(|line| line.matches('"').count()).sum();
        quotes % 2 == 1 && self.cells.last().is_some_and(|cell| cell.contains('\n'))
    }
}

/// The records of `text`, whose lines must end in LF.
pub(crate) fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
        // Cannot fail: the input is UTF-8 in memory and rows may have any width.
        .map_while(Result::ok)
        .filter_map(|record| {
            let width = (0..record.len()).rfind(|&index| !record[index].trim().is_empty())? + 1;
            let cells = record.iter().take(width).map(clean_cell).collect();
            // The reported position lies before any empty lines that were skipped.
            let position = record.position()?;
            let rest = text.as_bytes().get(position.byte() as usize..)?;
            let skipped = rest.iter().take_while(|&&byte| byte == b'\n').count();
            Some(Record { line: position.line() as usize + skipped, cells })
        })
}

fn clean_cell(cell: &str) -> String {
    let trimmed = cell.trim();
    // The parser leaves the quotes of a cell that has a space before them.
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed).to_owned()
}
