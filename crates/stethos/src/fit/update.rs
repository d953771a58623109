use std::borrow::Borrow;
use std::ops::ControlFlow;

use stethos_outliers::FalseAlarmRate;

use super::calibrate::calibrate;
use super::read::{Recording, read};
use crate::event::Listener;
use crate::{Clip, Detector, Error, Event, Labels, Result, Scope, Training};

impl Detector {
    /// Learns at least three healthy clips of a new condition, without the old recordings, and
    /// calibrates the threshold again. `profile` can do this. If it fails, nothing has changed.
    pub fn update(&mut self, healthy: impl IntoIterator<Item = impl Borrow<Clip>>) -> Result<()> {
        self.learn(healthy, Listener::default())
    }

    /// Like [`Detector::update`], but it reports to `on_event`, and goes on without unusable clips.
    pub fn update_with(
        &mut self,
        healthy: impl IntoIterator<Item = impl Borrow<Clip>>,
        on_event: impl Fn(Event) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Result<()> {
        self.learn(healthy, Listener::default().skipping(true).calling(on_event))
    }

    fn learn(&mut self, healthy: impl IntoIterator<Item = impl Borrow<Clip>>, listener: Listener) -> Result<()> {
        let cannot = || Error::CannotUpdate { method: self.method() };
        if self.needs().single_fit {
            return Err(cannot());
        }
        let clips: Vec<Clip> = healthy.into_iter().map(|clip| clip.borrow().clone()).collect();
        clips.iter().try_for_each(|clip| self.model_for(clip).map(drop).map_err(|error| clip.blame(error)))?;
        let training = Training::new(self.front_end.clone(), self.seed, listener);
        let mut scopes = read(&clips, &self.method, self.cutter(self.window), self.is_per_section(), &training)?;
        scopes.retain(|scope, _| self.models.contains_key(scope));
        if scopes.is_empty() {
            return Err(Error::NoClips);
        }
        if self.needs().activity == Labels::Optional && scopes.keys().all(|scope| !scope.running_only) {
            training.report(Event::Notice(
                "the clips have no on/off labels, so only scoring without labels has learned them",
            ))?;
        }
        let update = |scope: &Scope, recordings: Vec<Recording>| {
            let (old, new) = (&self.models[scope], recordings.iter().flat_map(|recording| &recording.features));
            let model = self.method.update(&old.model, &new.collect::<Vec<_>>())?.ok_or_else(cannot)?;
            let held_out = self.method.held_out(&model).ok_or_else(cannot)?;
            calibrate(model, held_out.excerpts, held_out, FalseAlarmRate::new(old.calibration.false_alarm_rate)?)
        };
        let each = |(scope, recordings)| {
            update(&scope, recordings).map_err(|error| error.in_scope(&scope)).map(|model| (scope, model))
        };
        let updated = scopes.into_iter().map(each).collect::<Result<Vec<_>>>()?;
        self.models.extend(updated);
        Ok(())
    }
}
