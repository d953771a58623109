//! Keeps the sound around each alarm.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, anyhow, bail};
use stethos::audio::write_wav;

/// An alarm comes up to 30 s after its fault began.
const SECONDS_BEFORE: usize = 35;
const SECONDS_AFTER: usize = 5;
/// Only files named like this are ever deleted.
const PREFIX: &str = "stethos-alarm-";
const HEADER_BYTES: usize = 128;

#[derive(Debug)]
pub(crate) struct Recorder {
    folder: PathBuf,
    limit_bytes: u64,
    rate: u32,
    recent: VecDeque<f32>,
    /// The file for the last alarm, and the samples that it still waits for.
    pending: Option<(PathBuf, usize)>,
}

impl Recorder {
    pub(crate) fn new(folder: &Path, limit_megabytes: u64, rate: u32) -> Result<Self> {
        let (samples, limit_bytes) =
            ((SECONDS_BEFORE + SECONDS_AFTER) * rate as usize, limit_megabytes.saturating_mul(1_000_000));
        if (4 * samples + HEADER_BYTES) as u64 > limit_bytes {
            bail!("one clip takes {:.1} MB, which is over --save-limit", 4e-6 * samples as f64);
        }
        fs::create_dir_all(folder).map_err(|cause| anyhow!("{}: {cause}", folder.display()))?;
        Ok(Self {
            folder: folder.to_owned(),
            limit_bytes,
            rate,
            recent: VecDeque::with_capacity(samples),
            pending: None,
        })
    }

    pub(crate) fn push(&mut self, samples: &[f32]) -> Result<()> {
        let kept = (SECONDS_BEFORE + SECONDS_AFTER) * self.rate as usize;
        let samples = &samples[samples.len().saturating_sub(kept)..];
        self.recent.drain(..(self.recent.len() + samples.len()).saturating_sub(kept));
        self.recent.extend(samples);
        let Some((_, missing)) = &mut self.pending else { return Ok(()) };
        *missing = missing.saturating_sub(samples.len());
        if *missing == 0 { self.flush() } else { Ok(()) }
    }

    /// Names sort by time: the clock's, then the sound's.
    pub(crate) fn alarm(&mut self, time: f64) -> Result<()> {
        let flushed = self.flush();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        self.pending = Some((
            self.folder.join(format!("{PREFIX}{now:011}-at-{time:09.0}s.wav")),
            SECONDS_AFTER * self.rate as usize,
        ));
        flushed
    }

    /// Writes the clip that is waiting, after deleting the oldest ones that leave no room for it.
    pub(crate) fn flush(&mut self) -> Result<()> {
        let Some((path, _)) = self.pending.take() else { return Ok(()) };
        let is_ours = |entry: &fs::DirEntry| {
            entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with("s.wav"))
        };
        let in_folder = |cause| anyhow!("{}: {cause}", self.folder.display());
        let mut clips: Vec<_> = fs::read_dir(&self.folder).map_err(in_folder)?.flatten().filter(is_ours).collect();
        clips.sort_by_key(fs::DirEntry::file_name);
        let mut total = (4 * self.recent.len() + HEADER_BYTES) as u64;
        for clip in clips.iter().rev() {
            total += clip.metadata().map_err(in_folder)?.len();
            if total > self.limit_bytes {
                fs::remove_file(clip.path()).map_err(in_folder)?;
            }
        }
        Ok(write_wav(path, self.recent.make_contiguous(), self.rate)?)
    }
}
