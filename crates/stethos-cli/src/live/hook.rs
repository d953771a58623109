//! Runs a user's program at each alarm, without ever waiting for it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use crate::console::Console;

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// How long the last programs get to end before the monitor does. They are left running after that.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Hook {
    program: PathBuf,
    running: Vec<(Child, Instant)>,
}

impl Hook {
    /// A misspelt program must show now, not at the first alarm.
    pub(crate) fn new(program: &Path) -> Result<Self> {
        let found = which::which(program)
            .map_err(|_| anyhow!("{} is no program that can be run; put arguments in a script", program.display()));
        Ok(Self { program: found?, running: Vec::new() })
    }

    /// One line always fits in a pipe's buffer, so this does not block.
    pub(crate) fn run(&mut self, line: &str) -> Result<()> {
        let child =
            Command::new(&self.program).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut child = child.map_err(|cause| anyhow!("{}: {cause}", self.program.display()))?;
        // A program is free not to read it.
        let _ = child.stdin.take().map(|mut input| input.write_all(line.as_bytes()));
        self.running.push((child, Instant::now()));
        Ok(())
    }

    /// Collects the programs that have ended, and kills those that are overdue.
    pub(crate) fn tend(&mut self, console: &Console) {
        self.running.retain_mut(|(child, started)| match child.try_wait() {
            Ok(None) => started.elapsed() < TIME_LIMIT || child.kill().is_ok(),
            Ok(Some(status)) if !status.success() => {
                console.note(format_args!("note: {} ended with {status}", self.program.display()));
                false
            }
            _ => false,
        });
    }

    pub(crate) fn close(mut self, console: &Console) {
        let since = Instant::now();
        while !self.running.is_empty() && since.elapsed() < GRACE {
            std::thread::sleep(GRACE / 50);
            self.tend(console);
        }
    }
}
