//! Reading the training clips into a method's features.

use std::collections::BTreeMap;
use std::sync::Arc;

use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::excerpt::Cutter;
use crate::front_end::Reading;
use crate::method::Erased;
use crate::{AnyMethod, Clip, Error, Event, Labels, Result, Scope, Training};

/// The usable excerpts of one clip, in order of time.
pub(super) struct Recording {
    clip: Clip,
    pub(super) section: Option<String>,
    /// A seeded hash of the content. Sorting by it shuffles the clips, whatever their names or order.
    fingerprint: u64,
    pub(super) features: Vec<Erased>,
}

/// The recordings for each model. A clip with optional labels is read twice: with and without them.
pub(super) fn read(
    clips: &[Clip],
    method: &AnyMethod,
    cutter: Cutter,
    per_section: bool,
    training: &Training,
) -> Result<BTreeMap<Scope, Vec<Recording>>> {
    let whole = read_all(clips, method, cutter, training)?;
    let is_labelled = |clip: &&Clip| cutter.needs.activity == Labels::Optional && clip.activity().is_some();
    let labelled: Vec<Clip> = whole.iter().map(|recording| &recording.clip).filter(is_labelled).cloned().collect();
    let running = read_all(&labelled, method, cutter.running_only(true), &training.quiet())?;
    if running.is_empty() && !labelled.is_empty() {
        return Err(Error::ConstantActivity { state: "off", missing: "on" });
    }
    let mut scopes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (recordings, running_only) in [(whole, false), (running, true)] {
        for recording in recordings {
            scopes
                .entry(Scope { section: recording.section.clone().filter(|_| per_section), running_only })
                .or_default()
                .push(recording);
        }
    }
    Ok(scopes)
}

/// The recordings, by section and fingerprint.
fn read_all(clips: &[Clip], method: &AnyMethod, cutter: Cutter, training: &Training) -> Result<Vec<Recording>> {
    let mut recordings = training.listener.read(clips, |clip| read_one(clip, method, cutter, training.seed))?;
    recordings.sort_by(|a, b| (&a.section, a.fingerprint).cmp(&(&b.section, b.fingerprint)));
    // A copy would vouch for its original in calibration.
    let read = recordings.len();
    recordings.dedup_by(|a, b| a.fingerprint == b.fingerprint && a.section == b.section);
    if recordings.len() < read {
        training.report(Event::Notice(&format!(
            "{} clips are copies of others, and count once",
            read - recordings.len()
        )))?;
    }
    Ok(recordings)
}

fn read_one(clip: &Clip, method: &AnyMethod, cutter: Cutter, seed: u64) -> Result<(Recording, Reading)> {
    if cutter.needs.activity >= Labels::Fit && clip.activity().is_none() {
        return Err(Error::MissingActivity { method: method.name() });
    }
    let (excerpts, reading) = cutter.map(clip, |excerpt| {
        let mut hash = Xxh3::with_seed(seed);
        hash.update(bytemuck::cast_slice(excerpt.log_mel().values()));
        if cutter.needs.activity >= Labels::Fit {
            hash.update(bytemuck::cast_slice(excerpt.active().unwrap_or_default()));
        }
        Ok((hash.digest(), method.features(&Arc::new(excerpt))?))
    })?;
    let (digests, features): (Vec<u64>, _) = excerpts.into_iter().unzip();
    let fingerprint = digests.into_iter().reduce(|all, next| xxh3_64_with_seed(&next.to_le_bytes(), all)).unwrap_or(0);
    let section = clip.section().filter(|_| cutter.needs.sections);
    Ok((Recording { clip: clip.clone(), section, fingerprint, features }, reading))
}
