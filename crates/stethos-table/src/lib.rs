#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod aligned;
mod error;
mod number;
mod path;
mod record;
mod row;
mod table;

pub use aligned::{aligned, printable};
pub use error::{Error, Result};
pub use path::{spreadsheet_safe_bytes, spreadsheet_safe_path};
pub use row::Row;
pub use table::{MAX_FILE_BYTES, MAX_ROWS, Table};
