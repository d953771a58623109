use std::sync::{Mutex, MutexGuard, PoisonError};

/// Buffers that threads borrow and hand back, so that only the first calls allocate.
#[derive(Debug, Default)]
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    /// The buffer returned last comes first, since it is the likeliest to be in a cache.
    pub(crate) fn take(&self) -> T {
        self.idle().pop().unwrap_or_default()
    }

    pub(crate) fn give(&self, buffer: T) {
        self.idle().push(buffer);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
