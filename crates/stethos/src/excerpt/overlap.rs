//! Sparing a network the frames that it has seen in the excerpt before.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// What networks gave for the windows of earlier excerpts of one stretch of sound.
///
/// Each entry is a model's address, with a map from a window's first frame to its result.
#[derive(Debug, Default)]
pub(crate) struct Overlap(Mutex<BTreeMap<usize, Box<dyn Any + Send>>>);

#[cfg_attr(not(feature = "networks"), expect(dead_code, reason = "only networks have windows of their own"))]
impl super::Excerpt {
    /// The results for a network's windows that begin at the frames `starts`, in rising order.
    ///
    /// `compute` is asked only for those that `model` has not given for an overlapping excerpt, so a
    /// result must depend on its window's frames alone, and one `model` must stand for one computation.
    pub(crate) fn per_window<M, T: Clone + Send + 'static>(
        &self,
        model: &M,
        starts: &[usize],
        compute: impl FnOnce(&[usize]) -> crate::Result<Vec<T>>,
    ) -> crate::Result<Vec<T>> {
        let Some(Overlap(models)) = self.overlap.as_deref() else { return compute(starts) };
        let (address, lock) =
            (std::ptr::from_ref(model).addr(), || models.lock().unwrap_or_else(PoisonError::into_inner));
        let known = lock().remove(&address).and_then(|known| known.downcast::<BTreeMap<usize, T>>().ok());
        let mut known = known.unwrap_or_default().split_off(&self.first_frame);

        let frame = |start: &usize| self.first_frame + start;
        let missing: Vec<usize> = starts.iter().copied().filter(|start| !known.contains_key(&frame(start))).collect();
        known.extend(missing.iter().map(frame).zip(compute(&missing)?));
        let results = starts.iter().filter_map(|start| known.get(&frame(start)).cloned()).collect();
        lock().insert(address, Box::new(known));
        Ok(results)
    }
}
