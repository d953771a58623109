//! Whole jobs through the library, as a program that embeds it would do them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;
use stethos::audio::Reader;
use stethos::bench::Benchmark;
use stethos::{ActivityLog, Channel, Clip, Denoiser, Detector, Mixer, Monitor, find_files};

use crate::{Work, work};

/// The job that `words` describe. Its model is loaded beforehand, as the peers' is.
pub fn job(words: &[&str]) -> Result<Work> {
    let path = PathBuf::from;
    match *words {
        ["fit", method, epochs, input, ref log @ ..] => {
            let (method, epochs, input, log) =
                (method.to_owned(), epochs.parse()?, path(input), log.first().copied().map(path));
            work(move || Ok(Detector::builder().method(&*method).epochs(epochs).fit(clips(&input, log.as_deref())?)?))
        }
        ["score", model, input, ref log @ ..] => {
            let (detector, input, log) = (Detector::load(model)?, path(input), log.first().copied().map(path));
            work(move || {
                Ok(detector.score_all(&clips(&input, log.as_deref())?).into_iter().collect::<Result<Vec<_>, _>>()?)
            })
        }
        ["monitor", model, input] => {
            let (detector, input) = (Detector::load(model)?, path(input));
            work(move || monitor(&detector, &input))
        }
        ["denoise", name, input, output] => {
            let denoiser = if name == "classical" { Denoiser::classical() } else { Denoiser::load(name)? };
            let (input, output) = (path(input), path(output));
            work(move || each(&files(&input), &output, |from, to| denoiser.apply_file(from, to, Channel::default())))
        }
        ["mix", input, noise, output] => {
            let (input, noise, output) = (path(input), path(noise), path(output));
            work(move || {
                let clips = files(&input);
                let mixer = Mixer::new(&clips, &clips, &files(&noise), Channel::default(), 0)?;
                each(&clips, &output, |from, to| mixer.mix_file(from, 0.0, None, to))
            })
        }
        ["bench", dataset] => {
            let dataset = path(dataset);
            work(move || Ok(Benchmark::new(&dataset, tempfile::tempdir()?.path())?.run()?))
        }
        ["eval", scores] => {
            let scores = path(scores);
            work(move || Ok(stethos::eval::evaluate_scores(&scores)?))
        }
        ["report", model, input] => {
            let (detector, input) = (Detector::load(model)?, path(input));
            work(move || {
                let clips = clips(&input, None)?;
                let verdicts = detector.score_all(&clips).into_iter().collect::<Result<Vec<_>, _>>()?;
                Ok(stethos_report::Report::new(&detector, clips.iter().zip(&verdicts)).render()?)
            })
        }
        _ => bail!("no such job: {words:?}"),
    }
}

fn files(input: &Path) -> Vec<PathBuf> {
    find_files([input]).paths().map(Path::to_owned).collect()
}

pub(crate) fn clips(input: &Path, log: Option<&Path>) -> Result<Vec<Clip>> {
    let log = log.map(ActivityLog::read).transpose()?;
    let clip = |path: PathBuf| {
        let activity = log.as_ref().map(|log| log.activity(&path)).transpose()?;
        Ok(activity.into_iter().fold(Clip::file(path), Clip::with_activity))
    };
    files(input).into_iter().map(clip).collect()
}

fn each<T>(files: &[PathBuf], output: &Path, write: impl Fn(&Path, &Path) -> stethos::Result<T> + Sync) -> Result<()> {
    let target = |file: &Path| output.join(file.file_name().unwrap_or_default()).with_extension("wav");
    Ok(files.par_iter().try_for_each(|file| write(file, &target(file)).map(drop))?)
}

fn monitor(detector: &Detector, input: &Path) -> Result<usize> {
    let (mut reader, mut events) = (Reader::open(input, Channel::default(), None)?, 0);
    let mut monitor = Monitor::new(detector, reader.rate(), Some("id_00"))?;
    while let Some(samples) = reader.next_piece()? {
        monitor.push(samples, |_| events += 1)?;
    }
    Ok(events)
}
