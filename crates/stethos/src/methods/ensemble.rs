use std::sync::Arc;

use stethos_outliers::Standardiser;

use crate::method::Erased;
use crate::{AnyMethod, DetectActivity, Excerpt, Method, Needs, Reason, Result, Score, Stage, State, Training};

/// `a+b`: the sum of its members' scores, each standardised by its scores on the training clips.
/// This is equation 9 of Nishida et al.
#[derive(Clone, Debug)]
pub struct Ensemble {
    members: Vec<AnyMethod>,
}

impl Ensemble {
    /// An ensemble of any methods.
    pub fn new(members: impl IntoIterator<Item = AnyMethod>) -> Self {
        Self { members: members.into_iter().collect() }
    }
}

impl Method for Ensemble {
    type Features = Vec<Erased>;
    type Model = Vec<(Erased, Standardiser)>;

    fn name(&self) -> String {
        self.members.iter().map(|member| member.name()).collect::<Vec<_>>().join("+")
    }

    fn needs(&self) -> Needs {
        self.members.iter().map(|member| member.needs()).fold(Needs::default(), |all, one| Needs {
            frames: all.frames.max(one.frames),
            activity: all.activity.max(one.activity),
            sections: all.sections || one.sections,
            single_fit: all.single_fit || one.single_fit,
        })
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Self::Features> {
        self.members.iter().map(|member| member.features(excerpt)).collect()
    }

    fn fit(&self, healthy: &[&Self::Features], training: &Training) -> Result<Self::Model> {
        let training = &training.for_ensemble();
        let fit = |(index, member): (usize, &AnyMethod)| {
            let own: Vec<&Erased> = healthy.iter().map(|features| &features[index]).collect();
            let model = member.fit(&own, training)?;
            let score = |features: &&Erased| Ok(member.score(&model, features)?.value);
            // A profile's scores of its own training clips say nothing about those of others.
            let held_out = member.held_out(&model).map(|held_out| held_out.scores);
            let scores = held_out.map_or_else(|| training.listener.map(Stage::Calibrating, &own, score), Ok)?;
            Ok((model, Standardiser::fit(&scores, member.epsilon(training))?))
        };
        self.members.iter().enumerate().map(fit).collect()
    }

    fn score(&self, model: &Self::Model, features: &Self::Features) -> Result<Score> {
        let mut total = Score::default();
        for ((member, (model, standardiser)), features) in self.members.iter().zip(model).zip(features) {
            let score = member.score(model, features)?;
            let term = standardiser.apply(score.value);
            total.judged_below_hz = total.judged_below_hz.or(score.judged_below_hz);
            total.value += term;
            total.parts.push(term);
        }
        Ok(total)
    }

    fn explain(&self, model: &Self::Model, features: &Self::Features, excerpt: &Excerpt) -> Option<Reason> {
        let mut members = self.members.iter().zip(model).zip(features);
        members.find_map(|((member, (model, _)), features)| member.explain(model, features, excerpt))
    }

    fn save(&self, model: &Self::Model) -> Result<State> {
        let mut state = State::default();
        for (index, (member, (model, standardiser))) in self.members.iter().zip(model).enumerate() {
            let own = State::default().with_f64s("standardiser", [standardiser.mean(), standardiser.scale()]);
            state = state.with_child(index, own.with_child("model", member.save(model)?));
        }
        Ok(state)
    }

    fn load(&self, state: &State, bands: usize) -> Result<Self::Model> {
        let load = |(index, member): (usize, &AnyMethod)| {
            let [mean, scale] = state.numbers(&format!("{index}.standardiser"))?;
            Ok((member.load(&state.child(format!("{index}.model")), bands)?, Standardiser::from_parts(mean, scale)?))
        };
        self.members.iter().enumerate().map(load).collect()
    }

    fn activity<'a>(&self, model: &'a Self::Model) -> Option<&'a dyn DetectActivity> {
        self.members.iter().zip(model).find_map(|(member, (model, _))| member.activity(model))
    }
}
