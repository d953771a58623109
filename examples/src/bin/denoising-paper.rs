//! Tables 2 to 8 and the submission of Zhang et al., "Unsupervised Anomalous Sound Detection Using
//! Denoising-Detection System under Domain Shifted Conditions".

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use stethos::denoise::deep_xi::{Size, Training};
use stethos::eval::{
    ClipName, Edition, Metrics, ScoredClip, SectionScores, Split, SubmissionReport, evaluate_sections, write_submission,
};
use stethos::{Clip, Denoiser, Detector, DetectorBuilder, ThresholdRule};
use stethos_examples::published::{DENOISING, print_row, print_titles};
use stethos_examples::{files, simulated};

/// Runs the paper's experiment. With no arguments, it runs a reduced one on simulated sound.
#[derive(Parser)]
struct Arguments {
    /// The dev_data folder of DCASE 2021 task 2, with a folder for each machine type
    data: Option<PathBuf>,
    /// A file written by `stethos denoise fit`
    #[arg(long, requires = "data", conflicts_with = "clean")]
    denoiser: Option<PathBuf>,
    /// A folder of clean sound to train a denoiser on
    #[arg(long, requires_all = ["data", "noise"])]
    clean: Option<PathBuf>,
    /// A folder of noise for that
    #[arg(long, requires = "clean")]
    noise: Option<PathBuf>,
    /// The folder for the submission and the simulated sound
    #[arg(short, long, default_value = "target/denoising-paper")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let Arguments { data, denoiser, clean, noise, output } = Arguments::parse();
    let (data, material, size) = if let Some(data) = data {
        println!("The full protocol on {}.", data.display());
        (data, clean.zip(noise), Size::default())
    } else {
        println!(
            "A reduced form on SIMULATED sound: three stand-in machines, 9 short training clips a section, a small denoiser."
        );
        println!("It takes about two minutes.");
        let (data, clean, noise) = simulated::dcase_data(&output)?;
        (data, Some((clean, noise)), Size { blocks: 5, channels: 128, causal: true })
    };
    let (denoiser, origin) = match (denoiser, material) {
        (Some(path), _) => (Denoiser::load(&path)?, format!("read from {}", path.display())),
        (None, Some((clean, noise))) => {
            let builder = Denoiser::builder().training(Training { size, ..Training::default() });
            (
                builder.fit(&clips(&clean)?, &clips(&noise)?)?,
                format!("trained on {} and {}", clean.display(), noise.display()),
            )
        }
        (None, None) => (Denoiser::classical(), "for want of --denoiser, or of --clean and --noise".to_owned()),
    };
    println!("Substituted for the paper's speech denoiser, which is not public: {denoiser}; {origin}.");
    println!("Percent. In brackets: the paper's figure, on the DCASE 2021 development set with its own denoiser.");

    let submission = output.join("submission");
    std::fs::create_dir_all(&submission)?;
    let mut folders = std::fs::read_dir(&data)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.join("train").is_dir());
    folders.sort();
    anyhow::ensure!(!folders.is_empty(), "{} holds no MACHINE/train folder", data.display());
    for folder in folders {
        let machine = folder.file_name().unwrap_or_default().to_string_lossy();
        let method = |name: &str| Detector::builder().method(name).threshold(ThresholdRule::Gamma);
        let run = |builder| score(builder, &folder, &machine);
        let systems = [
            run(method("autoencoder"))?,
            run(method("mobilenet-baseline"))?,
            run(method("mobilenet").denoiser(denoiser.clone()))?,
        ];
        print_table(
            &machine,
            &systems
                .iter()
                .map(|sections| evaluate_sections(Edition::Dcase2021, sections))
                .collect::<Result<Vec<_>, _>>()?,
        );

        // The proposed system loses on ToyTrain, so the paper submits an autoencoder for each section there.
        let [_, _, proposed] = systems;
        let submitted = if machine == "ToyTrain" { run(method("autoencoder").per_section(true))? } else { proposed };
        for section in &submitted {
            write_submission(&submission, Edition::Dcase2021, section)?;
        }
    }
    println!("\nThe submission is in {}", submission.display());
    Ok(())
}

fn clips(folder: &Path) -> Result<Vec<Clip>> {
    Ok(files(folder)?.into_iter().map(Clip::file).collect())
}

/// Fits on a machine's training clips and scores its test clips.
fn score(builder: DetectorBuilder, folder: &Path, machine: &str) -> Result<Vec<SectionScores>> {
    let detector = builder.fit(clips(&folder.join("train"))?)?;
    let paths: Vec<PathBuf> =
        files(folder)?.into_iter().filter(|path| ClipName::parse(path).split == Some(Split::Test)).collect();
    let mut sections = BTreeMap::<String, Vec<ScoredClip>>::new();
    for (path, verdict) in paths.iter().zip(detector.score_all(&paths.iter().map(Clip::file).collect::<Vec<_>>())) {
        let (verdict, section) =
            (verdict?, ClipName::parse(path).section.with_context(|| format!("{} names no section", path.display()))?);
        sections.entry(section).or_default().push(ScoredClip::new(path, verdict.score, Some(verdict.anomalous)));
    }
    Ok(sections
        .into_iter()
        .map(|(section, clips)| SectionScores { machine: machine.to_owned(), section, clips })
        .collect())
}

fn print_table(machine: &str, reports: &[SubmissionReport]) {
    let mut rows = Vec::<(String, Vec<Metrics>)>::new();
    for report in reports {
        let mut by_domain: Vec<_> = report.rows.iter().filter_map(|row| Some((row.domain?, row))).collect();
        by_domain.sort_by_key(|(domain, _)| *domain);
        let means = [("arithmetic mean", report.means.arithmetic_mean), ("harmonic mean", report.means.harmonic_mean)];
        let named = by_domain.into_iter().map(|(domain, row)| (format!("{} {domain}", row.section), row.metrics));
        for (index, (name, metrics)) in named.chain(means.map(|(name, metrics)| (name.to_owned(), metrics))).enumerate()
        {
            rows.resize(rows.len().max(index + 1), (name, Vec::new()));
            rows[index].1.push(metrics);
        }
    }
    print_titles(
        machine,
        ["AE", "MobileNet", "proposed"]
            .iter()
            .flat_map(|system| ["AUC", "pAUC"].map(|metric| format!("{system} {metric}"))),
    );
    for (name, systems) in rows {
        print_row(
            &name,
            &systems.iter().flat_map(|metrics| [metrics.auc, metrics.pauc]).collect::<Vec<_>>(),
            DENOISING,
            &format!("{machine} {name}"),
        );
    }
}
