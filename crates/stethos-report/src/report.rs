//! The public interface.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use askama::Template;
use atomic_write_file::AtomicWriteFile;
use stethos::{Clip, Detector, Verdict};

use crate::judged::{Judged, shorten_names};
use crate::page::Page;
use crate::{Error, Result, text};

/// What a page is to show.
#[derive(Debug)]
#[must_use]
pub struct Report<'a> {
    pub(crate) detector: &'a Detector,
    pub(crate) clips: Vec<Judged<'a>>,
    pub(crate) healthy: Vec<Judged<'a>>,
    pub(crate) folder: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) problems: Vec<String>,
}

impl<'a> Report<'a> {
    /// Takes clips, in the order to plot them in, with the verdicts that `detector` gave them.
    pub fn new(detector: &'a Detector, verdicts: impl IntoIterator<Item = (&'a Clip, &'a Verdict)>) -> Self {
        let mut clips = Judged::list(verdicts);
        let folder = shorten_names(&mut clips).map(|folder| text::tidy(folder.display()));
        Self { detector, clips, folder, healthy: Vec::new(), title: None, problems: Vec::new() }
    }

    /// Names the machine or its model.
    pub fn title(self, title: impl Display) -> Self {
        Self { title: Some(text::tidy(title)), ..self }
    }

    /// Gives clips known to be healthy, to show beside the worst. They are not counted or plotted.
    pub fn healthy(self, verdicts: impl IntoIterator<Item = (&'a Clip, &'a Verdict)>) -> Self {
        Self { healthy: Judged::list(verdicts), ..self }
    }

    /// Lists the inputs that could not be judged, so that the page does not pass for complete.
    pub fn problems(self, problems: impl IntoIterator<Item = impl Display>) -> Self {
        Self { problems: problems.into_iter().map(text::tidy).collect(), ..self }
    }

    /// Makes the page. The few clips that it shows are read again, on the current rayon pool.
    pub fn render(&self) -> Result<Html> {
        let mut omissions = Vec::new();
        let text = Page::new(self, &mut omissions).render()?;
        Ok(Html { text, omissions })
    }
}

/// A finished page.
#[derive(Debug)]
pub struct Html {
    text: String,
    omissions: Vec<Error>,
}

impl Html {
    /// The whole document.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Why parts are missing, as when a file has gone since it was scored. The page says so too.
    pub fn omissions(&self) -> &[Error] {
        &self.omissions
    }

    /// Writes the page. If that fails, an existing file stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        AtomicWriteFile::open(path)
            .and_then(|mut file| file.write_all(self.text.as_bytes()).and_then(|()| file.commit()))
            .map_err(|cause| Error::Write { path: path.to_owned(), cause })
    }
}
