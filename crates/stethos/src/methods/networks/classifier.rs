//! MobileNetV2, trained to tell the sections of a machine apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::seq::SliceRandom;
use stethos_models::mobilenet::{FRAMES, architecture};
use stethos_nn::{Example, Loss, Recipe};

use super::section_mixing::mix_sections;
use super::trained::{Trained, list_windows, mean, window_starts};
use crate::{Error, Event, Excerpt, Needs, Result, Spectrogram, Stage, State, Training};

pub(super) const NEEDS: Needs =
    Needs { frames: FRAMES, activity: crate::Labels::Unused, sections: true, single_fit: true };

/// How a classifier is trained.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schooling {
    pub(super) recipe: Recipe,
    /// Frames from one training window to the next.
    pub(super) hop: usize,
    pub(super) mixes_sections: bool,
    /// The share of each class's clips that is kept back to report a loss on.
    pub(super) validation: f64,
}

/// The first classes are the sections, in order of name; mixed ones follow.
#[derive(Debug)]
pub struct Classifier {
    pub(super) trained: Trained,
    pub(super) sections: Vec<String>,
}

fn section(excerpt: &Excerpt) -> Result<&str> {
    excerpt.section().ok_or(Error::MissingSection)
}

impl Classifier {
    pub(super) fn fit(healthy: &[&Arc<Excerpt>], schooling: Schooling, training: &Training) -> Result<Self> {
        let mut by_section: BTreeMap<&str, Vec<&Excerpt>> = BTreeMap::new();
        for excerpt in healthy {
            by_section.entry(section(excerpt)?).or_default().push(excerpt);
        }
        let (sections, real): (Vec<String>, Vec<_>) =
            by_section.into_iter().map(|(name, clips)| (name.to_owned(), clips)).unzip();
        if sections.len() < 2 {
            return Err(Error::OneSection { only: sections.concat() });
        }
        let mixed = if schooling.mixes_sections { mix_sections(&real, training)? } else { Vec::new() };
        let real = real.iter().map(|clips| clips.iter().map(|clip| clip.log_mel()).collect());
        let classes: Vec<Vec<&Spectrogram>> = real.chain(mixed.iter().map(|clips| clips.iter().collect())).collect();
        let targets: Vec<Vec<f32>> =
            (0..classes.len()).map(|own| (0..classes.len()).map(|class| f32::from(class == own)).collect()).collect();

        // By clip, since overlapping windows on both sides would leak.
        let (mut taught, mut kept_back, mut random) = (Vec::new(), Vec::new(), training.random("validation"));
        for (mut clips, target) in classes.into_iter().zip(&targets) {
            clips.shuffle(&mut random);
            kept_back
                .extend(clips.drain(..(clips.len() as f64 * schooling.validation) as usize).map(|clip| (clip, target)));
            taught.extend(clips.into_iter().map(|clip| (clip, target)));
        }
        let starts = |clip| window_starts(clip, FRAMES, schooling.hop);
        let windows = list_windows(taught.iter().map(|&(clip, _)| starts(clip)));
        let example = |index: usize| {
            let ((clip, target), start) = (taught[windows[index].0], windows[index].1);
            Example::new(clip.window(start..start + FRAMES), target.as_slice())
        };
        let architecture = architecture(training.front_end.settings().bands, targets.len())?;
        let trained = Trained::fit(architecture, schooling.recipe, training, windows.len(), example)?;

        if !kept_back.is_empty() {
            let losses =
                training.listener.map(Stage::Embedding, &kept_back, |&(clip, target)| {
                    Ok(mean(&trained.frozen.map_windows(clip.values(), &starts(clip), |_, logits| {
                        Loss::CrossEntropy.of(logits, target)
                    })?))
                })?;
            training.report(Event::Notice(&format!(
                "the loss on {} validation clips is {:.4}",
                losses.len(),
                mean(&losses)
            )))?;
        }
        Ok(Self { trained, sections })
    }

    /// The class of the excerpt's section.
    pub(super) fn class(&self, excerpt: &Excerpt) -> Result<usize> {
        let own = section(excerpt)?;
        let class = self.sections.iter().position(|known| known == own);
        class.ok_or_else(|| Error::UnknownSection { section: own.to_owned(), known: self.sections.clone() })
    }

    pub(super) fn save(&self) -> Result<State> {
        let classes = self.trained.frozen.architecture().output_length(FRAMES);
        let description = serde_json::to_string(&(&self.sections, classes)).map_err(Error::damaged)?;
        Ok(self.trained.save()?.with_text("sections_and_classes", description))
    }

    pub(super) fn load(state: &State, bands: usize) -> Result<Self> {
        let (sections, classes): (Vec<String>, usize) =
            serde_json::from_str(state.text("sections_and_classes")?).map_err(Error::damaged)?;
        if classes < sections.len() {
            return Err(Error::damaged("it has more sections than classes"));
        }
        Ok(Self { trained: Trained::load(architecture(bands, classes)?, state)?, sections })
    }
}
