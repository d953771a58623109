//! The module's own thread pools.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{InputError, StethosError};

const MAX_THREADS: usize = 1024;
/// Rayon never frees the few kilobytes of an adopted thread, and a server may start a thread for each request.
const MAX_ADOPTED: usize = 256;

type ProcessAndSize = (u32, Option<usize>);

/// A forked child has none of its parent's threads, so it neither uses nor drops the parent's pools.
static POOLS: Mutex<BTreeMap<ProcessAndSize, Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());

/// The pool with that many threads, or with one for each core.
///
/// Asking for the GIL keeps Python from forking while the lock is held.
pub(crate) fn get(_: Python<'_>, threads: Option<usize>) -> PyResult<Arc<ThreadPool>> {
    if threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
        return Err(InputError::new_err(format!("threads must be from 1 to {MAX_THREADS}, or None for all cores")));
    }
    let (mut pools, key) = (POOLS.lock().unwrap_or_else(PoisonError::into_inner), (std::process::id(), threads));
    if let Some(pool) = pools.get(&key) {
        return Ok(pool.clone());
    }
    let builder = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).thread_name(|_| "stethos".to_owned());
    let pool = builder.build().map_err(|error| StethosError::new_err(format!("cannot start threads: {error}")))?;
    Ok(pools.entry(key).or_insert(Arc::new(pool)).clone())
}

/// Makes the caller a pool of one, if it can, so that parallel code runs on it and not on rayon's global pool.
pub(crate) fn adopt_caller() -> bool {
    static ADOPTED: AtomicUsize = AtomicUsize::new(0);
    rayon::current_thread_index().is_some()
        || ADOPTED.fetch_add(1, Ordering::Relaxed) < MAX_ADOPTED
            && ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().map(std::mem::forget).is_ok()
}
