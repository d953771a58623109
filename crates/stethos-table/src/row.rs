use crate::number::parse_flag;
use crate::record::Record;
use crate::{Error, Result, Table};

/// One row of a [`Table`]. Columns are named in any letter case.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub(crate) table: &'a Table,
    pub(crate) record: &'a Record,
}

impl<'a> Row<'a> {
    /// The line of the file on which the row starts, counted from 1.
    pub fn line(&self) -> usize {
        self.record.line
    }

    /// The trimmed cell, or `None` if it is empty or the table has no such column.
    pub fn text(&self, column: &str) -> Option<&'a str> {
        let cell = self.record.cells.get(self.table.position(column)?)?;
        (!cell.is_empty()).then_some(cell)
    }

    /// The trimmed cell, which must not be empty.
    pub fn required_text(&self, column: &str) -> Result<&'a str> {
        self.text(column).ok_or_else(|| Error::MissingValue {
            path: self.table.path().to_owned(),
            line: self.line(),
            column: column.to_owned(),
        })
    }

    /// The cell as a finite number, written with a decimal point or comma.
    pub fn number(&self, column: &str) -> Result<f64> {
        let cell = self.required_text(column)?;
        self.table.numbers.parse(cell).map_err(|expected| self.invalid(column, expected))
    }

    /// The cell as `true`/`false`, `yes`/`no` or `1`/`0`, in any letter case.
    pub fn flag(&self, column: &str) -> Result<bool> {
        parse_flag(self.required_text(column)?).ok_or_else(|| self.invalid(column, "true, false, yes, no, 1 or 0"))
    }

    /// The error for a cell that is not what was `expected`, for callers with parsers of their own.
    pub fn invalid(&self, column: &str, expected: &'static str) -> Error {
        Error::InvalidValue {
            path: self.table.path().to_owned(),
            line: self.line(),
            column: column.to_owned(),
            value: self.text(column).unwrap_or_default().to_owned(),
            expected,
        }
    }
}
