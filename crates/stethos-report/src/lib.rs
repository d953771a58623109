#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod case;
mod error;
mod evaluation;
mod judged;
mod limits;
mod page;
mod plot;
mod report;
mod scores;
mod text;

pub use error::{Error, Result};
pub use report::{Html, Report};
