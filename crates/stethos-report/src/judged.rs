//! A clip with its verdict.

use std::ops::Range;
use std::path::Path;

use stethos::eval::{ClipName, Label};
use stethos::{Clip, Verdict, WindowScore};

use crate::text;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Judged<'a> {
    pub(crate) clip: &'a Clip,
    pub(crate) verdict: &'a Verdict,
    /// Its place in the list, from 1.
    pub(crate) number: usize,
    /// What its name leaves out.
    folder: &'a Path,
}

impl<'a> Judged<'a> {
    pub(crate) fn list(verdicts: impl IntoIterator<Item = (&'a Clip, &'a Verdict)>) -> Vec<Self> {
        let judged = |((clip, verdict), number)| Self { clip, verdict, number, folder: Path::new("") };
        verdicts.into_iter().zip(1..).map(judged).collect()
    }

    pub(crate) fn name(&self) -> String {
        match self.clip.path() {
            Some(path) => text::tidy(path.strip_prefix(self.folder).unwrap_or(path).display()),
            None => format!("clip {}", self.number),
        }
    }

    /// The truth, if the path tells it.
    pub(crate) fn label(&self) -> Option<Label> {
        ClipName::parse(self.clip.path()?).label
    }

    /// What clips are ranked by, since each section may have a threshold of its own.
    pub(crate) fn excess(&self) -> f64 {
        self.verdict.score - self.verdict.threshold
    }

    /// Whether it was scored window by window.
    pub(crate) fn is_long(&self) -> bool {
        self.verdict.windows.iter().any(|window| window.start > 0.0)
    }

    /// The window that gave the clip its score.
    pub(crate) fn deciding_window(&self) -> Option<&'a WindowScore> {
        self.verdict.windows.iter().find(|window| window.score.value == self.verdict.score)
    }

    pub(crate) fn score(&self) -> String {
        text::number(self.verdict.score)
    }

    pub(crate) fn threshold(&self) -> String {
        text::number(self.verdict.threshold)
    }

    /// Both a word for the reader and a class for the style sheet.
    pub(crate) fn state(&self) -> &'static str {
        if self.verdict.anomalous { "anomalous" } else { "healthy" }
    }

    pub(crate) fn reason(&self) -> Option<String> {
        self.verdict.reason.as_ref().map(text::sentence)
    }

    /// What a reader should know before trusting the verdict.
    pub(crate) fn caveats(&self) -> impl Iterator<Item = String> {
        let narrowed = self.verdict.judged_below_hz.map(|hertz| format!("judged only below {hertz:.0} Hz"));
        let caveats = self.verdict.warnings.iter().map(ToString::to_string).chain(narrowed);
        caveats.map(|caveat| text::tidy(format_args!("{}: {caveat}", self.name())))
    }
}

pub(crate) fn seconds_of(window: &WindowScore) -> Range<f64> {
    window.start..window.end
}

/// Takes the folder that all clips lie in out of their names, and returns it.
pub(crate) fn shorten_names<'a>(clips: &mut [Judged<'a>]) -> Option<&'a Path> {
    let shared = |a: &'a Path, b: &'a Path| a.ancestors().find(|folder| b.starts_with(folder)).unwrap_or(Path::new(""));
    let folder = clips.iter().filter_map(|clip| clip.clip.path()?.parent()).reduce(shared)?;
    clips.iter_mut().for_each(|clip| clip.folder = folder);
    (!folder.as_os_str().is_empty()).then_some(folder)
}
