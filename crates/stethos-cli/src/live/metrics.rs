//! The monitor's state, in Prometheus's text format.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use stethos::{Heard, Observation};
use tiny_http::{Header, Response, Server};

use super::{STATES, state_after};

#[derive(Debug)]
pub(crate) struct Metrics(Arc<Mutex<Values>>);

#[derive(Debug, Default)]
struct Values {
    state: Option<&'static str>,
    /// The score and the threshold, while windows are being judged.
    window: Option<(f64, f64)>,
    in_alarm: bool,
    windows: u64,
    alarms: u64,
    seconds: f64,
}

/// A bare port, with or without a colon, is on the loopback interface.
pub(crate) fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.trim_start_matches(':').parse().ok().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|| text.to_socket_addrs().ok()?.next())
        .ok_or("expected a port, or an address such as 0.0.0.0:9400")
}

impl Metrics {
    /// Serves on a thread of its own, and gives the address that it got.
    pub(crate) fn serve(address: SocketAddr) -> Result<(Self, String)> {
        let server =
            Server::http(address).map_err(|cause| anyhow!("metrics cannot be served on {address}: {cause}"))?;
        let (values, address) = (Arc::new(Mutex::new(Values::default())), server.server_addr().to_string());
        let shared = values.clone();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let text = Response::from_string(shared.lock().map(|values| values.to_string()).unwrap_or_default());
                let kind = Header::from_bytes("Content-Type", "text/plain; version=0.0.4");
                // A client that has gone away is no concern of the monitor's.
                let _ = request.respond(kind.into_iter().fold(text, Response::with_header));
            }
        });
        Ok((Self(values), address))
    }

    pub(crate) fn record(&self, &Observation { event, time }: &Observation) {
        let Ok(mut values) = self.0.lock() else { return };
        (values.state, values.seconds) = (Some(state_after(event)), time);
        match event {
            Heard::Window { score, threshold, in_alarm, .. } => {
                (values.window, values.in_alarm) = (Some((score, threshold)), in_alarm);
                values.windows += 1;
            }
            Heard::Alarm { .. } => values.alarms += 1,
            Heard::Clear => {}
            _ => values.window = None,
        }
    }
}

impl fmt::Display for Values {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            formatter,
            "# HELP stethos_state 1 for the state that the monitor is in.\n# TYPE stethos_state gauge"
        )?;
        for state in STATES {
            writeln!(
                formatter,
                "stethos_state{{state=\"{state}\"}} {}",
                u8::from(state == self.state.unwrap_or(STATES[0]))
            )?;
        }
        let (score, threshold) = self.window.unwrap_or((f64::NAN, f64::NAN));
        for (name, kind, help, value) in [
            ("alarm", "gauge", "1 from an alarm until it clears.", f64::from(self.in_alarm)),
            ("score", "gauge", "The last window's score; NaN while none is judged.", score),
            ("threshold", "gauge", "The highest healthy score.", threshold),
            ("windows_total", "counter", "Windows scored.", self.windows as f64),
            ("alarms_total", "counter", "Alarms raised.", self.alarms as f64),
            ("audio_seconds_total", "counter", "Sound heard, as of the last event.", self.seconds),
        ] {
            writeln!(formatter, "# HELP stethos_{name} {help}\n# TYPE stethos_{name} {kind}\nstethos_{name} {value}")?;
        }
        Ok(())
    }
}
