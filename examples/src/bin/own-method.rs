//! A method of your own: fitted, saved, loaded, and set against the default in a benchmark.
//!
//!     cargo run --release -p stethos-examples --bin own-method -- OUTPUT [DATASET]
//!
//! Without a DCASE or MIMII data set, it simulates a small one.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use stethos::bench::{Benchmark, Format};
use stethos::{Clip, Detector, Excerpt, Method, Registry, Result, Score, State, Training};

/// The distance from a clip's mean spectrum to the nearest healthy one.
struct Nearest;

impl Method for Nearest {
    type Features = Vec<f32>;
    /// The healthy spectra, one after the other.
    type Model = Vec<f32>;

    fn name(&self) -> String {
        "nearest".to_owned()
    }

    fn features(&self, excerpt: &Arc<Excerpt>) -> Result<Vec<f32>> {
        let log_mel = excerpt.log_mel();
        let mean = |band: usize| log_mel.iter_frames().map(|frame| frame[band]).sum::<f32>() / log_mel.frames() as f32;
        Ok((0..log_mel.bands()).map(mean).collect())
    }

    fn fit(&self, healthy: &[&Vec<f32>], _: &Training) -> Result<Vec<f32>> {
        Ok(healthy.iter().copied().flatten().copied().collect())
    }

    fn score(&self, spectra: &Vec<f32>, spectrum: &Vec<f32>) -> Result<Score> {
        let distance = |other: &[f32]| other.iter().zip(spectrum).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>();
        Ok(spectra.chunks_exact(spectrum.len()).map(distance).fold(f64::INFINITY, f64::min).sqrt().into())
    }

    fn save(&self, spectra: &Vec<f32>) -> Result<State> {
        Ok(State::default().with_f32s("spectra", spectra.clone()))
    }

    fn load(&self, state: &State, _bands: usize) -> Result<Vec<f32>> {
        Ok(state.f32s("spectra")?.to_vec())
    }
}

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let output = arguments.next().context("usage: own-method OUTPUT [DATASET]")?;
    let dataset = match arguments.next() {
        Some(dataset) => dataset,
        None => stethos_examples::simulated::dcase_data(&output.join("simulated"))?.0,
    };

    // Results are kept between runs, so change the revision whenever the method changes.
    let benchmark = Benchmark::new(dataset, &output)?.method("profile")?.own_method(Nearest, "1")?;
    print!("{}", benchmark.run()?.table(Format::Text));

    let (machine, model) = (&benchmark.dataset().machines[0], output.join("nearest.stethos"));
    Detector::builder().method(Nearest).fit(machine.train.iter().map(|entry| Clip::file(&entry.path)))?.save(&model)?;
    let detector = Detector::load_with(&model, &Registry::default().with(Nearest))?;
    let clip = &machine.test.first().context("the machine has no test clips")?.path;
    let verdict = detector.score(&Clip::file(clip))?;
    println!("\n{}: {:.2} against a threshold of {:.2}", clip.display(), verdict.score, verdict.threshold);
    Ok(())
}
