use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::{DetectActivity, Error, Excerpt, HeldOut, Method, Needs, Reason, Result, Score, Scorer, State, Training};

/// The features or the model of a method whose type is known only at run time.
pub(crate) type Erased = Box<dyn Any + Send + Sync>;

/// Any [`Method`], behind one type. It is cheap to clone.
#[derive(Clone)]
pub struct AnyMethod(Arc<dyn Method<Features = Erased, Model = Erased>>);

impl AnyMethod {
    /// Hides the method's type.
    pub fn new(method: impl Method) -> Self {
        Self(Arc::new(Eraser(method)))
    }
}

impl fmt::Debug for AnyMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("AnyMethod").field(&self.name()).finish()
    }
}

impl std::ops::Deref for AnyMethod {
    type Target = dyn Method<Features = Erased, Model = Erased>;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

struct Eraser<M>(M);

fn restore<T: 'static>(erased: &Erased) -> Result<&T> {
    erased.downcast_ref().ok_or_else(foreign)
}

fn foreign() -> Error {
    Error::Method("the value belongs to another method".into())
}

/// NaN is above no threshold, so it must not pass as a score.
fn finite(score: Score) -> Result<Score> {
    if score.value.is_finite() { Ok(score) } else { Err(Error::NonFiniteScore) }
}

fn restore_all<'a, T: 'static>(erased: &[&'a Erased]) -> Result<Vec<&'a T>> {
    erased.iter().map(|erased| restore(erased)).collect()
}

impl<M: Method> Method for Eraser<M> {
    type Features = Erased;
    type Model = Erased;

    fn name(&self) -> String {
        self.0.name()
    }

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Erased> {
        Ok(Box::new(self.0.features(excerpt)?))
    }

    fn fit(&self, healthy: &[&Erased], training: &Training) -> Result<Erased> {
        Ok(Box::new(self.0.fit(&restore_all(healthy)?, training)?))
    }

    fn score(&self, model: &Erased, features: &Erased) -> Result<Score> {
        finite(self.0.score(restore(model)?, restore(features)?)?)
    }

    fn scorer<'a>(&'a self, model: &'a Erased) -> Scorer<'a> {
        let mut scorer = model.downcast_ref().map(|model| self.0.scorer(model));
        Box::new(move |excerpt| finite(scorer.as_mut().ok_or_else(foreign)?(excerpt)?))
    }

    fn save(&self, model: &Erased) -> Result<State> {
        self.0.save(restore(model)?)
    }

    fn load(&self, state: &State, bands: usize) -> Result<Erased> {
        Ok(Box::new(self.0.load(state, bands)?))
    }

    fn held_out(&self, model: &Erased) -> Option<HeldOut> {
        self.0.held_out(model.downcast_ref()?)
    }

    fn update(&self, model: &Erased, new: &[&Erased]) -> Result<Option<Erased>> {
        Ok(self.0.update(restore(model)?, &restore_all(new)?)?.map(|model| Box::new(model) as Erased))
    }

    fn explain(&self, model: &Erased, features: &Erased, excerpt: &Excerpt) -> Option<Reason> {
        self.0.explain(model.downcast_ref()?, features.downcast_ref()?, excerpt)
    }

    fn judge(&self, model: &Erased, excerpt: &Arc<Excerpt>) -> Result<(Score, Option<Reason>)> {
        let (score, reason) = self.0.judge(restore(model)?, excerpt)?;
        Ok((finite(score)?, reason))
    }

    fn epsilon(&self, training: &Training) -> f64 {
        self.0.epsilon(training)
    }

    fn activity<'a>(&self, model: &'a Erased) -> Option<&'a dyn DetectActivity> {
        self.0.activity(model.downcast_ref()?)
    }
}
