use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use stethos_table::spreadsheet_safe_path;

use super::layout::{DECISIONS, Part, SCORES, row_key};
use crate::clip::{ScoredClip, Screen};
use crate::error::{Error, Flaw, Result};
use crate::name::{Edition, dcase_file_name};
use crate::section::SectionScores;

/// Writes the official files of one machine type and section into `folder`, which is created if need be.
///
/// Decision files are written if the clips have decisions, except for 2020, which had none.
/// Rows are sorted. A clip with a DCASE name is listed by that name; any other keeps its path,
/// which holds its label.
pub fn write_submission(folder: impl AsRef<Path>, edition: Edition, scores: &SectionScores) -> Result<()> {
    let folder = folder.as_ref();
    let decided = edition != Edition::Dcase2020 && scores.clips.iter().any(|clip| clip.flagged.is_some());
    let mut screen = Screen::new(row_key);
    let mut files = BTreeMap::<_, BTreeMap<_, _>>::new();
    for clip in &scores.clips {
        screen.admit(clip).map_err(|flaw| clip.refuse(flaw))?;
        if decided && clip.flagged.is_none() {
            return Err(clip.refuse(Flaw::Undecided));
        }
        let domain = match edition {
            Edition::Dcase2021 => Some(clip.domain.ok_or_else(|| clip.refuse(Flaw::NoDomain))?),
            _ => None,
        };
        files.entry(domain).or_default().insert(row_name(&clip.file), clip);
    }

    for (domain, rows) in files {
        let part = Part { edition, machine: scores.machine.clone(), section: scores.section.clone(), domain };
        let path = folder.join(part.file_name(SCORES));
        // A name that does not read back as itself would be scored wrongly, or land in another folder.
        if Part::of_file(&path, SCORES)? != part {
            return Err(Error::FileName { path });
        }
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        write_rows(&path, &rows, |clip| clip.score.to_string()).map_err(Error::io(&path))?;

        let path = folder.join(part.file_name(DECISIONS));
        if decided {
            write_rows(&path, &rows, |clip| u8::from(clip.flagged == Some(true)).to_string())
                .map_err(Error::io(&path))?;
        } else if path.exists() {
            // An earlier run's decisions would be paired with these scores.
            fs::remove_file(&path).map_err(Error::io(&path))?;
        }
    }
    Ok(())
}

fn row_name(file: &Path) -> String {
    dcase_file_name(&file.to_string_lossy()).map_or_else(|| spreadsheet_safe_path(file), str::to_owned)
}

fn write_rows(path: &Path, rows: &BTreeMap<String, &ScoredClip>, value: fn(&ScoredClip) -> String) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(AtomicWriteFile::open(path)?);
    for (name, clip) in rows {
        writer.write_record([name, &value(clip)])?;
    }
    writer.into_inner().map_err(|error| error.into_error())?.commit()
}
