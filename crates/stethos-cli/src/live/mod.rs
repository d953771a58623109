//! Live sound: where it comes from, and where what is heard in it goes.

pub(crate) mod hook;
pub(crate) mod listening;
pub(crate) mod metrics;
#[cfg_attr(not(any(feature = "microphone", not(target_os = "linux"))), path = "no_microphone.rs")]
pub(crate) mod microphone;
pub(crate) mod recorder;
pub(crate) mod source;
pub(crate) mod view;

use stethos::Heard;

pub(crate) const STATES: [&str; 8] =
    ["starting", "healthy", "alarm", "no_signal", "clipping", "gap", "source_lost", "machine_off"];

/// The one of [`STATES`] that an event leaves the monitor in.
pub(crate) fn state_after(event: Heard) -> &'static str {
    match event {
        Heard::Window { in_alarm: false, .. } | Heard::Clear => "healthy",
        Heard::Window { .. } | Heard::Alarm { .. } => "alarm",
        Heard::NoSignal => "no_signal",
        Heard::Clipping => "clipping",
        Heard::Gap => "gap",
        Heard::MachineOff => "machine_off",
        _ => "source_lost",
    }
}
