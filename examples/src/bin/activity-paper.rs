//! Table II and Figure 2 of Nishida et al., "Anomalous Sound Detection Based on Machine Activity Detection".

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use stethos::eval::{ClipName, Domain, Label, Split, auc};
use stethos::{ActivityLog, Channel, Clip, Detector, Mixer, ThresholdRule};
use stethos_examples::published::{ACTIVITY, print_row, print_titles};
use stethos_examples::{figure, files, simulated};

const SNRS_DB: [f64; 4] = [6.0, 0.0, -6.0, -12.0];
/// The paper's methods (i) to (iv). One ensemble trains them all, and gives each one's standardised score.
const METHODS: &str = "autoencoder-active+activity+autoencoder+activity-gmm";
/// Each row of the table is a sum of those scores.
const ROWS: [(&str, &[usize]); 6] =
    [("(i)", &[0]), ("(ii)", &[1]), ("(i)+(ii)", &[0, 1]), ("(iii)", &[2]), ("(iv)", &[3]), ("(iii)+(iv)", &[2, 3])];

/// Runs the paper's experiment. With no arguments, it runs a reduced one on simulated sound.
#[derive(Parser)]
struct Arguments {
    /// A machine's recordings, named or filed as train or test and as normal or anomaly
    #[arg(requires_all = ["log", "noise"])]
    data: Option<PathBuf>,
    /// Their on/off log
    #[arg(long, requires = "data")]
    log: Option<PathBuf>,
    /// A folder for each noise. Its train and test subfolders, or else its two halves, are kept apart
    #[arg(long, num_args = 1.., requires = "data")]
    noise: Vec<PathBuf>,
    /// The folder for the figure and the simulated sound
    #[arg(short, long, default_value = "target/activity-paper")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let Arguments { data, log, noise, output } = Arguments::parse();
    std::fs::create_dir_all(&output)?;
    let (data, log, noises) = if let Some((data, log)) = data.zip(log) {
        println!("The full protocol on {}.", data.display());
        (data, log, noise)
    } else {
        println!(
            "A reduced grid on SIMULATED sound: one noise, and 16 short training clips a section. It takes about two minutes."
        );
        simulated::activity_data(&output).map(|(data, log, noise)| (data, log, vec![noise]))?
    };
    let (log, mut sections) = (ActivityLog::read(log)?, BTreeMap::<_, Vec<_>>::new());
    for path in files(&data)?.into_iter().filter(|path| ClipName::parse(path).domain != Some(Domain::Target)) {
        sections
            .entry(ClipName::parse(&path).section.unwrap_or_else(|| "all clips".to_owned()))
            .or_default()
            .push(path);
    }

    let conditions: Vec<(&PathBuf, f64)> = noises.iter().flat_map(|noise| SNRS_DB.map(|snr| (noise, snr))).collect();
    let (mut results, mut figure) = (Vec::new(), Some(output.join("figure-2.svg")));
    for (section, paths) in &sections {
        let columns = conditions.iter().map(|&(noise, snr)| {
            eprintln!("{section}, {}, {snr} dB", noise.display());
            experiment(paths, &log, noise, snr, figure.take())
        });
        results.push(columns.collect::<Result<Vec<_>>>()?);
    }

    println!(
        "\nAUC in percent. In brackets: the paper's figure, from its own recordings, labels and noise, which are not these."
    );
    let blocks = sections.keys().map(String::as_str).zip(results.chunks(1)).chain([("average", &results[..])]);
    for (title, block) in blocks {
        print_titles(
            title,
            (0..noises.len()).flat_map(|noise| SNRS_DB.map(|snr| format!("noise {}, {snr}", noise + 1))),
        );
        for (row, (name, _)) in ROWS.iter().enumerate() {
            let mean = |column: usize| {
                Some(block.iter().map(|section| section[column][row]).sum::<f64>() / block.len() as f64)
            };
            print_row(name, &(0..conditions.len()).map(mean).collect::<Vec<_>>(), ACTIVITY, &format!("{title} {name}"));
        }
    }
    println!("\nFigure 2 is {}", output.join("figure-2.svg").display());
    Ok(())
}

/// Each row's AUC for one section in one noise.
fn experiment(
    paths: &[PathBuf],
    log: &ActivityLog,
    noise: &Path,
    snr_db: f64,
    figure: Option<PathBuf>,
) -> Result<Vec<f64>> {
    let (test, train) = by_split(paths.to_vec());
    let (mut test_noise, mut train_noise) = by_split(files(noise)?);
    if test_noise.is_empty() {
        test_noise = train_noise.split_off(train_noise.len() / 2);
    }
    ensure!(
        !train_noise.is_empty(),
        "{} needs noise for both training and testing: two files at least",
        noise.display()
    );
    let in_noise = |paths: &[PathBuf], noise: &[PathBuf]| {
        let mixer = Mixer::new(paths, &train, noise, Channel::default(), 0)?;
        let clip = |path: &PathBuf| {
            let mixed = mixer.mix(path, snr_db)?;
            Ok(Clip::from_samples(mixed.samples, mixed.sample_rate)?.with_activity(log.activity(path)?))
        };
        paths.iter().map(clip).collect::<Result<Vec<Clip>>>()
    };

    let detector = Detector::builder()
        .method(METHODS)
        .epsilon(1000.0)
        .threshold(ThresholdRule::Gamma)
        .fit(in_noise(&train, &train_noise)?)?;
    let (clips, mut scored) = (in_noise(&test, &test_noise)?, Vec::new());
    for ((path, clip), verdict) in test.iter().zip(&clips).zip(detector.score_all(&clips)) {
        let label = ClipName::parse(path)
            .label
            .with_context(|| format!("{} is named neither normal nor anomaly", path.display()))?;
        match verdict {
            Ok(verdict) => scored.push((verdict.parts, label == Label::Anomalous, clip)),
            Err(error) => eprintln!("left out {}: {error}", path.display()),
        }
    }
    if let Some(path) = figure {
        let first = |faulty, name| {
            Some((format!("{name} clip at {snr_db} dB"), scored.iter().find(|clip| clip.1 == faulty)?.2))
        };
        figure::draw(
            &path,
            &detector,
            &[first(false, "A normal"), first(true, "A faulty")].into_iter().flatten().collect::<Vec<_>>(),
        )?;
    }
    let row = |(_, members): &(&str, &[usize])| {
        let sums: Vec<(f64, bool)> = scored
            .iter()
            .map(|(parts, faulty, _)| (members.iter().map(|&member| parts[member]).sum(), *faulty))
            .collect();
        auc(&sums)?.context("the test clips must be both normal and anomalous")
    };
    ROWS.iter().map(row).collect()
}

/// The test files, and the others.
fn by_split(paths: Vec<PathBuf>) -> (Vec<PathBuf>, Vec<PathBuf>) {
    paths.into_iter().partition(|path| {
        let name = ClipName::parse(path);
        name.split == Some(Split::Test) || name.label == Some(Label::Anomalous)
    })
}
