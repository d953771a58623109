//! A log's file as rows with a known layout.

use std::path::Path;

use stethos_table::{Row, Table};

use super::layout::{Layout, Rows, TimeColumns};
use crate::{Error, Origin, Result};

const TRACK_COLUMNS: [&str; 3] = ["start", "end", "label"];

#[derive(Debug)]
pub(super) struct Sheet {
    table: Table,
    pub(super) layout: Layout,
    /// Whether it is a label track of Audacity, whose labels may say anything.
    pub(super) is_track: bool,
}

impl Sheet {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let unknown = || Error::UnknownLog { origin: path.into() };
        let Some(table) = Table::find(path, |header| Some(Layout::of(header)?.required_columns()))? else {
            return Self::read_track(path)?.ok_or_else(unknown);
        };
        let sheet = Self { layout: Layout::of(table.columns()).ok_or_else(unknown)?, table, is_track: false };
        sheet.check_one_signal()?;
        Ok(sheet)
    }

    fn read_track(path: &Path) -> Result<Option<Self>> {
        let [start, end, label] = TRACK_COLUMNS;
        let table = Table::read_tab_separated(path, &TRACK_COLUMNS)?;
        if !table.rows().any(|row| row.number(start).is_ok() && row.number(end).is_ok()) {
            return Ok(None);
        }
        // Audacity writes quotes as they are, so a pair of them can join two rows.
        if let Some(row) = table.rows().find(|row| row.text(label).is_some_and(|text| text.contains('\n'))) {
            return Err(row.invalid(label, "a label that does not start with a quote").into());
        }
        let column = |name: &str| TimeColumns { time: name.to_owned(), date: None };
        let rows = Rows::Spans { start: column(start), end: column(end), state: Some(label.to_owned()) };
        let mut sheet = Self { table, layout: Layout { file: None, tag: None, rows }, is_track: true };
        if sheet.rows().all(|row| row.text(start) == row.text(end)) {
            sheet.layout.rows = Rows::Changes { time: column(start), state: label.to_owned() };
        }
        Ok(Some(sheet))
    }

    pub(super) fn path(&self) -> &Path {
        self.table.path()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        // Below a label, Audacity gives its frequencies in a row that starts with a backslash.
        self.table.rows().filter(|row| !self.is_track || row.text(TRACK_COLUMNS[0]) != Some("\\"))
    }

    pub(super) fn origin(&self, line: usize) -> Origin {
        Origin::Row { log: self.path().to_owned(), line }
    }

    /// The changes of several signals would read as those of one machine.
    fn check_one_signal(&self) -> Result<()> {
        let (Some(tag), Rows::Changes { .. }, None) = (&self.layout.tag, &self.layout.rows, &self.layout.file) else {
            return Ok(());
        };
        let first = self.rows().next().and_then(|row| row.text(tag));
        match self.rows().find(|row| row.text(tag).is_some_and(|other| Some(other) != first)) {
            Some(row) => {
                Err(row.invalid(tag, "the same tag in every row; export the machine's run signal alone").into())
            }
            None => Ok(()),
        }
    }
}
