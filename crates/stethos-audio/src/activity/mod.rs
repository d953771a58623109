//! When a machine ran: the spans of one clip, and logs of many clips.

mod log;
mod paths;
mod spans;
mod time;

pub use log::ActivityLog;
pub use spans::Activity;
