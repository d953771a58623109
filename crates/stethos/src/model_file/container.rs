//! A safetensors file with a JSON header, a format version and a checksum.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytemuck::{cast_slice, pod_collect_to_vec};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::state::{Array, State};
use crate::output::write_whole;
use crate::{Error, Result};

/// The version of the model file that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 1;

const MAX_BYTES: u64 = 1 << 30;
/// The one metadata key. With several, their order and so the file's bytes would vary.
const KEY: &str = "stethos";

#[derive(Serialize, Deserialize)]
struct Envelope {
    format: u64,
    #[serde(default)]
    checksum: String,
    #[serde(flatten)]
    contents: serde_json::Map<String, Value>,
}

impl Array {
    fn raw(&self) -> (Dtype, &[u8]) {
        match self {
            Self::F32(values) => (Dtype::F32, cast_slice(values)),
            Self::F64(values) => (Dtype::F64, cast_slice(values)),
            Self::Text(text) => (Dtype::U8, text.as_bytes()),
        }
    }

    fn from_tensor(tensor: &TensorView) -> Result<Self> {
        match tensor.dtype() {
            Dtype::F32 => Ok(Self::F32(pod_collect_to_vec(tensor.data()).into())),
            Dtype::F64 => Ok(Self::F64(pod_collect_to_vec(tensor.data()).into())),
            Dtype::U8 => Ok(Self::Text(String::from_utf8(tensor.data().to_vec()).map_err(Error::damaged)?)),
            other => Err(Error::damaged(format!("it holds a tensor of type {other}"))),
        }
    }
}

pub(crate) fn checksum(format: u64, header: &Value, state: &State) -> String {
    let mut header = header.clone();
    // Another crate in the build may make JSON objects keep their order of insertion.
    header.sort_all_objects();
    let mut hash = Xxh3::new();
    hash.update(format!("{format}{header}").as_bytes());
    for (name, array) in &state.arrays {
        let (dtype, bytes) = array.raw();
        hash.update(format!("{name}:{dtype}:{}:", bytes.len()).as_bytes());
        hash.update(bytes);
    }
    format!("{:016x}", hash.digest())
}

/// Writes a file of one `kind`. If that fails, an existing file stays whole.
pub(crate) fn write(path: &Path, kind: &str, header: &impl Serialize, state: &State) -> Result<()> {
    write_whole(path, &encode(kind, header, state).map_err(|error| error.in_file(path))?)
}

pub(crate) fn encode(kind: &str, header: &impl Serialize, state: &State) -> Result<Vec<u8>> {
    let header = serde_json::to_value(header).map_err(Error::damaged)?;
    let checksum = checksum(FORMAT_VERSION, &header, state);
    let envelope =
        Envelope { format: FORMAT_VERSION, checksum, contents: [(kind.to_owned(), header)].into_iter().collect() };
    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(&envelope).map_err(Error::damaged)?)]);
    let tensors = state.arrays.iter().map(|(name, array)| {
        let (dtype, bytes) = array.raw();
        Ok((name, TensorView::new(dtype, vec![bytes.len() * 8 / dtype.bitsize()], bytes).map_err(Error::damaged)?))
    });
    let bytes = safetensors::serialize(tensors.collect::<Result<Vec<_>>>()?, Some(metadata)).map_err(Error::damaged)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// Reads a file of one `kind`, and hands its checked contents to `restore`.
pub(crate) fn read<H: DeserializeOwned, T>(
    path: &Path,
    kind: &str,
    restore: impl FnOnce(H, State) -> Result<T>,
) -> Result<T> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        // The header's length and its opening brace tell a recording from a model before it is all read.
        let (mut bytes, mut file) = (Vec::new(), file.take(MAX_BYTES));
        file.by_ref().take(9).read_to_end(&mut bytes)?;
        if bytes.get(8) == Some(&b'{') {
            check_size(size)?;
            bytes.try_reserve_exact(size as usize).map_err(Error::damaged)?;
            file.read_to_end(&mut bytes)?;
        }
        let (header, state) = decode(&bytes, kind)?;
        drop(bytes);
        restore(header, state)
    };
    read().map_err(|error| error.in_file(path))
}

pub(crate) fn decode<H: DeserializeOwned>(bytes: &[u8], kind: &str) -> Result<(H, State)> {
    let unreadable = |cause| Error::damaged(format!("it is cut short, or no safetensors file ({cause})"));
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
    let text = metadata.metadata().as_ref().and_then(|entries| entries.get(KEY));
    let text = text.ok_or_else(|| Error::damaged("another program wrote it"))?;
    let mut envelope: Envelope = serde_json::from_str(text).map_err(Error::damaged)?;
    if envelope.format > FORMAT_VERSION {
        return Err(Error::NewerFormat { found: envelope.format, supported: FORMAT_VERSION });
    }
    let header = envelope.contents.remove(kind).ok_or_else(|| {
        let other = envelope.contents.keys().next().map_or("blank", String::as_str);
        Error::damaged(format!("it holds no {kind}, but a {other}"))
    })?;
    let tensors = SafeTensors::deserialize(bytes).map_err(unreadable)?;
    let arrays = tensors.iter().map(|(name, tensor)| Ok((name.to_owned(), Array::from_tensor(&tensor)?)));
    let state = State { arrays: arrays.collect::<Result<_>>()?, ..State::default() };
    if checksum(envelope.format, &header, &state) != envelope.checksum {
        return Err(Error::damaged("it was altered or damaged, since its checksum does not match"));
    }
    Ok((serde_json::from_value(header).map_err(Error::damaged)?, state))
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES { Err(Error::damaged("it is over the limit of 1 GiB")) } else { Ok(()) }
}
