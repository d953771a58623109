//! Model files: whatever loads must also score.
#![no_main]

use std::collections::BTreeMap;
use std::path::Path;

use safetensors::SafeTensors;
use serde_json::Value;
use stethos::{Clip, Detector, Result, Verdict};

/// The file with its checksum put right, since no mutation would get past it otherwise.
fn resealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).ok()?;
    let mut envelope: Value = serde_json::from_str(metadata.metadata().as_ref()?.get("stethos")?).ok()?;
    envelope.sort_all_objects();
    let mut hashed = format!("{}{}", envelope.get("format")?, envelope.get("detector")?).into_bytes();
    for (name, tensor) in BTreeMap::from_iter(SafeTensors::deserialize(bytes).ok()?.tensors()) {
        hashed.extend(format!("{name}:{}:{}:", tensor.dtype(), tensor.data().len()).bytes());
        hashed.extend(tensor.data());
    }
    let new = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&hashed));
    let old = envelope.get("checksum")?.as_str()?;
    let start = bytes.windows(new.len()).position(|window| window == old.as_bytes())?;
    Some([&bytes[..start], new.as_bytes(), &bytes[start + new.len()..]].concat())
}

fn load_and_score(path: &Path) -> Result<Verdict> {
    let detector = Detector::load(path)?;
    let sweep: Vec<f32> = (0..12_000).map(|index| ((index * index) as f32 * 1e-4).sin()).collect();
    detector.score(&Clip::from_samples(sweep, 16_000)?)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = stethos_fuzz::with_file(resealed(bytes).as_deref().unwrap_or(bytes), load_and_score);
});
