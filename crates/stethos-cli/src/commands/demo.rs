use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use stethos::audio::write_wav_16;
use stethos_sim::{Fault, Kind, Machine};

use super::fit::Fit;
use super::report::Report;
use super::score::Score;
use crate::console::Console;
use crate::outputs::prepare;

const SECONDS: f64 = 10.0;
const TRAINING_CLIPS: usize = 100;
const HEALTHY_TEST_CLIPS: usize = 6;
const CLIPS_OF_EACH_FAULT: usize = 2;
/// Marks a folder as the demo's own, so that it never writes over a user's recordings.
const MARKER: &str = "README.txt";
const MARKER_TEXT: &str = "`stethos demo` wrote this folder. All of its sound is simulated.\n";

#[derive(Debug, clap::Args)]
pub(crate) struct Demo {
    /// The folder for the simulated recordings, the model and the report
    #[arg(short, long, value_name = "DIR", default_value = "stethos-demo")]
    output: PathBuf,
}

impl Demo {
    pub(super) fn run(self, console: &Console) -> Result<()> {
        let [train, test, model, page, marker] =
            ["train", "test", "machine.stethos", "report.html", MARKER].map(|name| self.output.join(name));
        let is_ours = std::fs::read_to_string(&marker).is_ok_and(|text| text == MARKER_TEXT);
        if let Some(taken) = [&train, &test, &model, &page, &marker].into_iter().find(|path| path.exists() && !is_ours)
        {
            bail!("{} is not the demo's; choose another folder with -o", taken.display());
        }
        let clips = plan(&train, &test);
        prepare(clips.iter().map(|(path, ..)| path.as_path()), [])?;
        std::fs::write(&marker, MARKER_TEXT)?;

        console.note("Simulating a fan in a noisy factory: healthy recordings to learn from, and new ones to judge");
        let machine = Machine::new(Kind::Steady, 0);
        console.each("simulating", &clips, |(path, fault, seed)| {
            Ok(write_wav_16(path, &machine.record_in_factory(SECONDS, *fault, *seed).samples, machine.sample_rate())?)
        });

        console.note("");
        console.note(format_args!("$ stethos fit {} -o {}", train.display(), model.display()));
        let mut fit = Fit::default();
        (fit.inputs, fit.output) = (vec![train], model.clone());
        fit.run(console)?;

        console.note("");
        console.note(format_args!("$ stethos score {} {}", model.display(), test.display()));
        let mut score = Score::default();
        (score.model, score.inputs) = (model.clone(), vec![test.clone()]);
        score.run(console)?;

        console.note("");
        console.note(format_args!("$ stethos report {} {} -o {}", model.display(), test.display(), page.display()));
        let mut report = Report::default();
        (report.model, report.inputs, report.output) = (model, vec![test], page);
        report.run(console)
    }
}

/// Each clip's path, fault and seed.
fn plan(train: &Path, test: &Path) -> Vec<(PathBuf, Option<Fault>, u64)> {
    let training = (0..TRAINING_CLIPS).map(|index| (train.join(format!("normal_{index:03}.wav")), None));
    let healthy = (0..HEALTHY_TEST_CLIPS).map(|index| (test.join(format!("normal_{index}.wav")), None));
    let faulty = Fault::ALL.into_iter().flat_map(|fault| {
        (0..CLIPS_OF_EACH_FAULT)
            .map(move |index| (test.join(format!("anomaly_{fault:?}_{index}.wav").to_lowercase()), Some(fault)))
    });
    training.chain(healthy).chain(faulty).zip(0..).map(|((path, fault), seed)| (path, fault, seed)).collect()
}
