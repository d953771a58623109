//! Events on standard output.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Write};

use stethos::{Heard, Observation};

use super::state_after;
use crate::commands::Format;

const HISTORY: usize = 24;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Debug)]
pub(crate) enum View {
    Json,
    /// A line for each event.
    Lines,
    /// One line that shows the latest windows, with lasting events above it.
    Terminal(VecDeque<char>),
}

pub(crate) fn json_line(observation: &Observation) -> String {
    let time = (observation.time * 1e3).round() / 1e3;
    format!("{}\n", serde_json::json!(Observation { time, ..*observation }))
}

impl View {
    pub(crate) fn new(format: Option<Format>) -> Self {
        match (format, io::stdout().is_terminal()) {
            (Some(Format::Json), _) | (None, false) => Self::Json,
            (_, false) => Self::Lines,
            (_, true) => Self::Terminal(VecDeque::new()),
        }
    }

    pub(crate) fn show(&mut self, observation: &Observation) -> io::Result<()> {
        let text = match (self, observation.event) {
            (Self::Json, _) => json_line(observation),
            (Self::Lines, _) => format!("{}\n", describe(observation)),
            (Self::Terminal(bars), Heard::Window { score, threshold, anomalous, .. }) => {
                // The lower six bars are for healthy scores.
                let height = (5.0 + 5.0 * (score - threshold) / threshold.abs().max(f64::MIN_POSITIVE)).clamp(0.0, 5.0);
                bars.push_back(BARS[if anomalous { 7 } else { height as usize }]);
                bars.drain(..bars.len().saturating_sub(HISTORY));
                format!("\r\x1b[K{}  {}", describe(observation), bars.iter().collect::<String>())
            }
            (Self::Terminal(_), _) => format!("\r\x1b[K{}\n", describe(observation)),
        };
        let mut output = io::stdout().lock();
        output.write_all(text.as_bytes())?;
        output.flush()
    }

    pub(crate) fn close(self) -> io::Result<()> {
        if matches!(self, Self::Terminal(_)) { writeln!(io::stdout()) } else { Ok(()) }
    }
}

fn describe(&Observation { event, time }: &Observation) -> String {
    let what = match event {
        Heard::Window { score, threshold, anomalous, in_alarm } => {
            let state = if anomalous && !in_alarm { "unusual" } else { state_after(event) };
            format!("{state:<7}  score {score:7.3}  threshold {threshold:.3}")
        }
        Heard::Alarm { reason, .. } => {
            format!("ALARM{}", reason.map(|reason| format!("    {reason}")).unwrap_or_default())
        }
        Heard::Clear => "clear".to_owned(),
        _ => format!("{}: the machine is not being judged", state_after(event).replace('_', " ")),
    };
    let seconds = time as u64;
    format!("{:02}:{:02}:{:02}  {what}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
