//! The parts of the page, in the form that its template reads.

use askama::Template;
use rayon::prelude::*;

use crate::case::Case;
use crate::evaluation::Evaluation;
use crate::judged::Judged;
use crate::limits::CASES;
use crate::plot::Plot;
use crate::text::{self, Abridged};
use crate::{Error, Report, scores};

#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page<'a> {
    report: &'a Report<'a>,
    anomalous: usize,
    /// Worst first.
    ranked: Abridged<Judged<'a>>,
    overview: Option<Plot>,
    timelines: Abridged<(String, Plot)>,
    cases: Vec<Case<'a>>,
    evaluation: Option<Evaluation>,
    problems: Abridged<&'a String>,
    notes: Abridged<String>,
}

impl<'a> Page<'a> {
    /// Parts that cannot be made are left out, and their errors added to `omissions`.
    pub(crate) fn new(report: &'a Report<'a>, omissions: &mut Vec<Error>) -> Self {
        let clips = &report.clips;
        let anomalous = clips.iter().filter(|clip| clip.verdict.anomalous).count();
        let mut ranked = clips.clone();
        ranked.sort_by(|a, b| b.excess().total_cmp(&a.excess()));

        // With nothing anomalous, the closest call is still worth a look.
        let worst = ranked.par_iter().take(anomalous.clamp(1, CASES));
        let cases: Vec<_> = worst.map(|&clip| Case::new(report, clip)).collect();
        let cases = cases.into_iter().filter_map(|case| case.map_err(|error| omissions.push(error)).ok()).collect();
        let evaluation = Evaluation::of(clips).map_err(|error| omissions.push(error)).ok().flatten();

        let mut long = ranked.iter().filter(|clip| clip.is_long()).fuse();
        let timelines = Abridged {
            shown: long.by_ref().take(CASES).map(|clip| (clip.name(), scores::over_time(clip))).collect(),
            more: long.count(),
        };
        // One dot adds nothing to a plot over time.
        let overview = (clips.len() > 1 || timelines.shown.len() < clips.len()).then(|| scores::by_clip(clips));
        Self {
            report,
            anomalous,
            overview,
            timelines,
            cases,
            evaluation,
            problems: report.problems.iter().collect(),
            notes: omissions.iter().map(text::tidy).chain(ranked.iter().flat_map(Judged::caveats)).collect(),
            ranked: ranked.into_iter().collect(),
        }
    }

    fn answer(&self) -> String {
        match (self.anomalous, self.report.clips.len()) {
            (_, 0) => "No clip could be judged".to_owned(),
            (0, 1) => "The clip sounds healthy".to_owned(),
            (_, 1) => "The clip is anomalous".to_owned(),
            (0, all) => format!("None of {all} clips is anomalous"),
            (1, all) => format!("1 of {all} clips is anomalous"),
            (some, all) => format!("{some} of {all} clips are anomalous"),
        }
    }

    /// A page with unjudged inputs must not look like an all-clear.
    fn state(&self) -> &'static str {
        if self.anomalous > 0 {
            "anomalous"
        } else if self.report.clips.is_empty() || !self.report.problems.is_empty() {
            "unsure"
        } else {
            "healthy"
        }
    }

    fn version(&self) -> &'static str {
        env!("CARGO_PKG_VERSION")
    }
}
