//! Storing a list of Gaussians.

use stethos_outliers::Gaussian;

use crate::{Result, State};

pub(super) fn save_gaussians(state: State, gaussians: &[Gaussian]) -> State {
    gaussians.iter().enumerate().fold(state, |state, (index, gaussian)| {
        let own = State::default().with_f64s("mean", gaussian.mean()).with_f64s("projection", gaussian.projection());
        state.with_child(index, own.with_f64s("ridge", gaussian.ridge().as_slice()))
    })
}

pub(super) fn load_gaussians(state: &State, count: usize) -> Result<Vec<Gaussian>> {
    let load = |own: State| {
        Ok(Gaussian::from_parts(own.f64s("mean")?, own.f64s("projection")?, own.f64s("ridge")?.first().copied())?)
    };
    (0..count).map(|index| load(state.child(index))).collect()
}
