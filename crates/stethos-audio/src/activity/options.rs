use crate::{DateOrder, Moment, UtcOffset};

/// What it may take to place the dates and times of an on/off log in a recording.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct LogOptions {
    /// When the one recording started. By default, each recording's broadcast-WAV header tells.
    pub start: Option<Moment>,
    /// How to read 03/04/2027. By default, the log's other dates must settle it.
    pub date_order: Option<DateOrder>,
    /// The offset of the times that state none, which matters if others do.
    pub utc_offset: Option<UtcOffset>,
}
