//! What can be found wrong, or worth a warning, before any fit.

use stethos_eval::{Edition, SectionScores, label_section};

use super::Benchmark;
use super::results::Set;
use super::submissions::blank_sections;
use crate::{Error, Labels, Result};

impl Benchmark {
    pub(super) fn check(&self) -> Result<()> {
        self.template.settings.check()?;
        if self.seeds.is_empty() {
            return Err(Error::InvalidSetting { setting: "number of seeds", expected: "at least 1" });
        }
        let needs_log = self.entrants().into_iter().find(|entrant| entrant.method.needs().activity >= Labels::Fit);
        if let Some(entrant) = needs_log.filter(|_| self.activity.is_none()) {
            return Err(Error::MissingActivity { method: entrant.method.name() });
        }
        self.evaluation_sections().map(drop)
    }

    /// All that a reader of the figures should know about the data, in sentences.
    pub(super) fn caveats(&self) -> Result<Vec<String>> {
        let mut caveats = Vec::new();
        if let strays @ [first, ..] = &self.dataset.strays[..] {
            caveats.push(format!(
                "files with no place in the layout are left out: {}, such as {}",
                strays.len(),
                first.display()
            ));
        }
        if !self.dataset.untested.is_empty() {
            caveats
                .push(format!("these have no test clips, and are in no score: {}", self.dataset.untested.join(", ")));
        }
        let copies: Vec<_> =
            (0..self.dataset.machines.len()).flat_map(|machine| &self.digest(machine).copies).collect();
        if let Some((copy, original)) = copies.first() {
            let (count, copy, original) = (copies.len(), copy.display(), original.display());
            caveats.push(format!(
                "test clips that are copies of other clips bias the figures: {count}, such as {copy} of {original}"
            ));
        }
        let (sections, has_domains) =
            (self.evaluation_sections()?, self.dataset.layout.edition() != Edition::Dcase2020);
        let lacks_domains = sections.iter().flat_map(|section| &section.clips).any(|clip| clip.domain.is_none());
        caveats.extend(match (self.truth.is_some(), sections.len()) {
            (true, 0) => Some("the truth is not used, since every clip's name has its label".to_owned()),
            (true, _) if has_domains && lacks_domains => {
                Some("the official score needs ground_truth_domain/ beside the truth's labels".to_owned())
            }
            (false, count @ 1..) => {
                Some(format!("sections without labels have submission files, but no score without the truth: {count}"))
            }
            _ => None,
        });
        Ok(caveats)
    }

    /// Gives the clips of an evaluation set their labels, if there is a truth.
    pub(super) fn label(&self, section: &mut SectionScores) -> Result<()> {
        Ok(self.truth.iter().try_for_each(|truth| label_section(truth, self.dataset.layout.edition(), section))?)
    }

    fn evaluation_sections(&self) -> Result<Vec<SectionScores>> {
        let all = self.dataset.machines.iter().flat_map(blank_sections);
        let mut sections: Vec<_> = all.filter(|section| Set::of(section) == Set::Evaluation).collect();
        sections.iter_mut().try_for_each(|section| self.label(section))?;
        Ok(sections)
    }
}
