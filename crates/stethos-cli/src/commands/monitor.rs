use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Result, bail};
use stethos::{Heard, Observation};

use super::Format;
use crate::console::Console;
use crate::device::DeviceChoice;
use crate::live::hook::Hook;
use crate::live::metrics::{Metrics, parse_address};
use crate::live::recorder::Recorder;
use crate::live::source::{Message, Source, SourceOptions};
use crate::live::view::{View, json_line};

#[derive(Debug, clap::Args)]
pub(crate) struct Monitor {
    /// A model of a method that needs no on/off log to score
    model: PathBuf,
    /// An audio file, or `-` for standard input [default: the microphone]
    #[arg(value_name = "FILE|-")]
    input: Option<PathBuf>,
    /// How to print events [default: a live table in a terminal, else JSON lines]
    #[arg(long)]
    format: Option<Format>,
    /// The section, for a model that needs one
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Keep 40 s of sound around each alarm in this folder
    #[arg(long, value_name = "DIR")]
    save_clips: Option<PathBuf>,
    /// The most that those clips may take; the oldest are deleted
    #[arg(long, value_name = "MB", default_value_t = 500, requires = "save_clips")]
    save_limit: u64,
    /// Run this at each alarm, with the event as JSON on its standard input. No shell is involved
    #[arg(long, value_name = "PROGRAM")]
    on_alarm: Option<PathBuf>,
    /// Serve Prometheus metrics. A bare port is on the loopback interface
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    metrics: Option<SocketAddr>,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    device: DeviceChoice,
}

/// All that is told of events. Only the view's failure ends the listening.
struct Audience<'a> {
    console: &'a Console,
    view: View,
    metrics: Option<Metrics>,
    hook: Option<Hook>,
    recorder: Option<Recorder>,
    has_heard: bool,
}

impl Audience<'_> {
    fn tell(&mut self, observation: &Observation) -> Result<()> {
        self.has_heard |= observation.event != Heard::SourceLost;
        self.metrics.iter().for_each(|metrics| metrics.record(observation));
        if let Heard::Alarm { .. } = observation.event {
            let ran = self.hook.as_mut().map(|hook| hook.run(&json_line(observation)));
            self.carry_on(ran);
            let marked = self.recorder.as_mut().map(|recorder| recorder.alarm(observation.time));
            self.carry_on(marked);
        }
        Ok(self.view.show(observation)?)
    }

    fn carry_on(&self, outcome: Option<Result<()>>) {
        if let Some(Err(error)) = outcome {
            self.console.fail(&*error);
        }
    }

    fn close(mut self) -> Result<()> {
        let flushed = self.recorder.as_mut().map(Recorder::flush);
        self.carry_on(flushed);
        self.hook.into_iter().for_each(|hook| hook.close(self.console));
        Ok(self.view.close()?)
    }
}

impl Monitor {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let detector = self.device.load(&self.model)?;
        let (channel, model_rate) = (detector.front_end().channel(), detector.front_end().settings().sample_rate);
        let section = self
            .section
            .clone()
            .or_else(|| stethos::Clip::file(self.input.clone().filter(|input| input != "-")?).section());
        // A model that cannot be used must be refused before waiting for sound.
        stethos::Monitor::new(&detector, model_rate, section.as_deref())?;
        let hook = self.on_alarm.as_deref().map(Hook::new).transpose()?;
        let metrics = self.metrics.map(Metrics::serve).transpose()?.map(|(metrics, address)| {
            console.note(format_args!("Metrics are at http://{address}/metrics"));
            metrics
        });
        let mut audience =
            Audience { console, view: View::new(self.format), metrics, hook, recorder: None, has_heard: false };

        let mut source = self.source.open(self.input.as_deref(), channel, model_rate)?;
        let mut overdue = Some(Observation { event: Heard::SourceLost, time: 0.0 });
        let Some(rate) = source.start(|| overdue.take().map_or(Ok(()), |lost| audience.tell(&lost)))? else {
            return Ok(());
        };
        let monitor = stethos::Monitor::new(&detector, rate, section.as_deref())?;
        audience.recorder = self.save_clips.map(|folder| Recorder::new(&folder, self.save_limit, rate)).transpose()?;
        console.note(format_args!(
            "Listening at {rate} Hz; the first verdict comes after {:.0} s of sound",
            detector.window_seconds()
        ));

        let outcome = listen(monitor, &mut source, &mut audience);
        let has_heard = audience.has_heard;
        outcome.and(audience.close())?;
        if !has_heard && !source.was_stopped() {
            bail!(
                "the sound ended before one window of {:.1} s; `stethos score` takes shorter clips",
                detector.window_seconds()
            );
        }
        Ok(())
    }
}

fn listen(mut monitor: stethos::Monitor, source: &mut Source, audience: &mut Audience) -> Result<()> {
    let mut heard = Vec::new();
    for message in source.map(Some).chain([None]) {
        let (report, mut failure) = (|observation| heard.push(observation), None);
        match message {
            Some(Message::Samples(samples)) => {
                let kept = audience.recorder.as_mut().map(|recorder| recorder.push(&samples));
                audience.carry_on(kept);
                monitor.push(&samples, report)?;
            }
            Some(Message::Gap) => monitor.gap(report)?,
            Some(Message::Lost) => monitor.source_lost(report)?,
            Some(Message::Failed(error)) => {
                monitor.source_lost(report)?;
                failure = Some(error);
            }
            Some(Message::Note(note)) => audience.console.note(format_args!("note: {note}")),
            Some(Message::Started(_)) | None => monitor.finish(report)?,
        }
        heard.drain(..).try_for_each(|observation| audience.tell(&observation))?;
        audience.hook.iter_mut().for_each(|hook| hook.tend(audience.console));
        failure.map_or(Ok(()), Err)?;
    }
    Ok(())
}
