//! When a machine ran: the spans of one clip, and logs of many clips.

mod layout;
mod log;
mod options;
mod paths;
mod runs;
mod sheet;
mod spans;
mod time;
mod timeline;
mod tracks;

pub use log::ActivityLog;
pub use options::LogOptions;
pub use spans::Activity;
