use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use stethos_table::{Row, Table, spreadsheet_safe_path};

use super::{Activity, paths, time};
use crate::{Error, Origin, Result};

const FILE: &str = "file";
const START: &str = "start";
const END: &str = "end";

/// When a machine ran, for each of many clips.
///
/// Its file is a CSV with the columns `file,start,end` and one row for each span. Paths are relative
/// to the log; times are seconds or `hh:mm:ss.fff` from the start of the clip. A row with no times
/// says that the machine never ran in that clip. See [`stethos_table`] for the dialects that are read.
#[derive(Debug, Clone, Default)]
pub struct ActivityLog {
    /// The file that the log was read from.
    path: Option<PathBuf>,
    /// Keyed by resolved path.
    clips: BTreeMap<PathBuf, Clip>,
}

#[derive(Debug, Clone)]
struct Clip {
    file: PathBuf,
    activity: Activity,
}

impl ActivityLog {
    /// A log of no clips.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a log. The clips that it names need not exist.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let table = Table::read(path, &[FILE, START, END])?;
        let file_of = |name| paths::from_log(paths::folder_of(path), name);
        // Resolving a path asks the file system, so it is done once for each spelling.
        let mut resolved = HashMap::new();
        let mut rows_by_clip: BTreeMap<PathBuf, Vec<Row<'_>>> = BTreeMap::new();
        for row in table.rows() {
            let name = row.required_text(FILE)?;
            let key = resolved.entry(name).or_insert_with(|| paths::resolve(&file_of(name)));
            rows_by_clip.entry(key.clone()).or_default().push(row);
        }
        let mut clips = BTreeMap::new();
        for (key, rows) in rows_by_clip {
            let file = paths::resolve_folder_of(&file_of(rows[0].required_text(FILE)?));
            clips.insert(key, Clip { file, activity: parse_activity(path, &rows)? });
        }
        Ok(Self { path: Some(path.to_owned()), clips })
    }

    /// Sets the activity of `file`, a path as the program would open it.
    pub fn insert(&mut self, file: impl AsRef<Path>, activity: Activity) {
        let file = file.as_ref();
        self.clips.insert(paths::resolve(file), Clip { file: paths::resolve_folder_of(file), activity });
    }

    /// The activity of `file`, a path as the program would open it, in any spelling.
    pub fn activity(&self, file: impl AsRef<Path>) -> Result<Activity> {
        let file = file.as_ref();
        let clip = self.clips.get(&paths::resolve(file)).ok_or_else(|| {
            let log = self.path.as_deref();
            let folder = paths::resolve(log.map_or(Path::new(""), paths::folder_of));
            Error::NotInLog {
                origin: log.map_or(Origin::Memory, Origin::from),
                file: file.to_owned(),
                name: spreadsheet_safe_path(&paths::relative(&folder, &paths::resolve_folder_of(file))),
            }
        })?;
        Ok(clip.activity.clone())
    }

    /// The clips, by absolute path, with their activity.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = (&Path, &Activity)> {
        self.clips.values().map(|clip| (clip.file.as_path(), &clip.activity))
    }

    /// Writes the log with paths relative to it. If that fails, an existing file stays whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let rows = self.rows(paths::folder_of(path))?;
        let commit = || {
            let mut file = AtomicWriteFile::open(path)?;
            write_rows(&mut file, &rows)?;
            file.commit()
        };
        commit().map_err(|cause| Error::io(path, cause))
    }

    /// Writes the log with paths relative to `base_dir`.
    pub fn write_to(&self, writer: impl Write, base_dir: impl AsRef<Path>) -> Result<()> {
        write_rows(writer, &self.rows(base_dir.as_ref())?).map_err(|cause| Error::Io { origin: Origin::Memory, cause })
    }

    fn rows(&self, base_dir: &Path) -> Result<Vec<[String; 3]>> {
        let base_dir = paths::resolve(base_dir);
        let mut rows = vec![[FILE, START, END].map(String::from)];
        for (file, activity) in self.clips() {
            let relative = paths::relative(&base_dir, file);
            if relative.to_str().is_none() {
                return Err(Error::NonUnicodeName { file: file.to_owned() });
            }
            let name = spreadsheet_safe_path(&relative);
            rows.extend(
                activity.spans().iter().map(|span| [name.clone(), span.start.to_string(), span.end.to_string()]),
            );
            if activity.spans().is_empty() {
                rows.push([name, String::new(), String::new()]);
            }
        }
        Ok(rows)
    }
}

/// Merges the rows of one clip.
fn parse_activity(log: &Path, rows: &[Row<'_>]) -> Result<Activity> {
    let origin = |row: &Row<'_>| Origin::Row { log: log.to_owned(), line: row.line() };
    let has_times = |row: &&Row<'_>| row.text(START).is_some() || row.text(END).is_some();
    let spans: Vec<(Range<f64>, Origin)> = rows
        .iter()
        .filter(has_times)
        .map(|row| Ok((time::seconds(row, START)?..time::seconds(row, END)?, origin(row))))
        .collect::<Result<_>>()?;
    match rows.iter().find(|row| !has_times(row)) {
        Some(row) if !spans.is_empty() => {
            Err(Error::ContradictoryRows { origin: origin(row), file: row.required_text(FILE)?.to_owned() })
        }
        _ => Activity::from_rows(spans),
    }
}

fn write_rows(mut writer: impl Write, rows: &[[String; 3]]) -> io::Result<()> {
    // Through memory, since csv hides the kind of an I/O error and callers look for a closed pipe.
    let mut table = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| table.write_record(row))?;
    writer.write_all(&table.into_inner().map_err(csv::IntoInnerError::into_error)?)?;
    writer.flush()
}
