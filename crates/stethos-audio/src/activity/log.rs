use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use stethos_table::{Row, spreadsheet_safe_bytes, spreadsheet_safe_path};

use super::sheet::Sheet;
use super::timeline::Timeline;
use super::{Activity, LogOptions, paths, time, tracks};
use crate::{Error, Origin, Result};

/// When a machine ran, for each of many clips.
///
/// Its plain form is a CSV with the columns `file,start,end` and one row for each span. Paths are
/// relative to the log, and times are seconds from the start of the clip. A row with no times says
/// that the machine never ran in that clip.
///
/// Also read are changes of state (`time,state`), Audacity's label tracks, `hh:mm:ss.fff`, and dates
/// and times of day, in any dialect of [`stethos_table`].
#[derive(Debug, Clone, Default)]
pub struct ActivityLog {
    /// The file or folder that the log was read from.
    path: Option<PathBuf>,
    /// Keyed by resolved path.
    clips: BTreeMap<PathBuf, Clip>,
    /// The dated rows that name no file, and so hold for any.
    shared: Option<Timeline>,
    options: LogOptions,
}

#[derive(Debug, Clone)]
struct Clip {
    file: PathBuf,
    timeline: Timeline,
}

impl ActivityLog {
    /// A log of no clips.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a log that has a `file` column or dates. The clips that it names need not exist.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_for(path, [], LogOptions::default())
    }

    /// Reads any log for these `recordings`, or a folder of logs that are named like them.
    ///
    /// A log with neither a `file` column nor dates is about one recording, as is [`LogOptions::start`].
    pub fn read_for<'a>(
        path: impl AsRef<Path>,
        recordings: impl IntoIterator<Item = &'a Path>,
        options: LogOptions,
    ) -> Result<Self> {
        let (path, recordings) = (path.as_ref(), Vec::from_iter(recordings));
        if options.start.is_some() && recordings.len() > 1 {
            return Err(Error::SharedStart { recordings: recordings.len() });
        }
        let mut log = Self { path: Some(path.to_owned()), options, ..Self::default() };
        if path.is_dir() {
            for (recording, track) in tracks::pair(path, &recordings)? {
                log.add_file(&track, Some(recording))?;
            }
        } else {
            log.add_file(path, recordings.first().copied().filter(|_| recordings.len() == 1))?;
        }
        Ok(log)
    }

    /// Sets the activity of `file`, a path as the program would open it.
    pub fn insert(&mut self, file: impl AsRef<Path>, activity: Activity) {
        self.insert_timeline(file.as_ref(), Timeline::Elapsed(activity));
    }

    /// The activity of `file`, a path as the program would open it, in any spelling.
    ///
    /// The file is opened if the log needs its start or its length.
    pub fn activity(&self, file: impl AsRef<Path>) -> Result<Activity> {
        let file = file.as_ref();
        let timeline = self.clips.get(&paths::resolve(file)).map(|clip| &clip.timeline).or(self.shared.as_ref());
        timeline.ok_or_else(|| self.lacks(file))?.activity(file, &self.options)
    }

    /// The clips whose times can count from their start, by absolute path, with their activity.
    ///
    /// For dates and times of day, use [`activity`](Self::activity).
    pub fn clips(&self) -> impl ExactSizeIterator<Item = (&Path, &Activity)> {
        Vec::from_iter(self.clips.values().filter_map(|clip| Some((clip.file.as_path(), clip.timeline.elapsed()?))))
            .into_iter()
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

    fn rows(&self, base_dir: &Path) -> Result<Vec<[Vec<u8>; 3]>> {
        let base_dir = paths::resolve(base_dir);
        let cell = |seconds: f64| if seconds.is_finite() { seconds.to_string().into_bytes() } else { Vec::new() };
        let mut rows = vec![["file", "start", "end"].map(Vec::from)];
        for Clip { file, timeline } in self.clips.values() {
            let activity = timeline.activity(file, &self.options)?;
            let name = spreadsheet_safe_bytes(&paths::relative(&base_dir, file));
            rows.extend(activity.spans().iter().map(|span| [name.clone(), cell(span.start), cell(span.end)]));
            if activity.spans().is_empty() {
                rows.push([name, Vec::new(), Vec::new()]);
            }
        }
        Ok(rows)
    }

    /// Adds the rows of one file. If they name no recording, they are about `sole_recording`, or about all.
    fn add_file(&mut self, path: &Path, sole_recording: Option<&Path>) -> Result<()> {
        let (sheet, options) = (Sheet::read(path)?, self.options);
        let order = options.date_order.map_or_else(|| time::date_order(&sheet), Ok)?;
        let timeline = |rows: &[Row<'_>]| Timeline::read(&sheet, rows, order, &options);
        if let Some(column) = &sheet.layout.file {
            for (file, rows) in rows_by_file(&sheet, column)? {
                self.insert_timeline(&file, timeline(timed_rows(&sheet, column, &rows)?)?);
            }
            return Ok(());
        }
        let rows = Vec::from_iter(sheet.rows());
        if rows.is_empty() {
            return Err(Error::EmptyLog { origin: path.into() });
        }
        match (timeline(&rows)?, sole_recording) {
            (timeline, Some(recording)) => self.insert_timeline(recording, timeline),
            (timeline, None) => {
                self.shared = Some(timeline.into_dated().ok_or(Error::NoFileColumn { origin: path.into() })?)
            }
        }
        Ok(())
    }

    fn insert_timeline(&mut self, file: &Path, timeline: Timeline) {
        self.clips.insert(paths::resolve(file), Clip { file: paths::resolve_folder_of(file), timeline });
    }

    fn lacks(&self, file: &Path) -> Error {
        let log = self.path.as_deref();
        if let Some(folder) = log.filter(|log| log.is_dir()) {
            let name = Path::new(file.file_name().unwrap_or_default()).with_extension("txt");
            return Error::NoTrack { file: file.to_owned(), track: folder.join(name) };
        }
        let folder = paths::resolve(log.map_or(Path::new(""), paths::folder_of));
        Error::NotInLog {
            origin: log.map_or(Origin::Memory, Origin::from),
            file: file.to_owned(),
            name: spreadsheet_safe_path(&paths::relative(&folder, &paths::resolve_folder_of(file))),
        }
    }
}

/// The rows of each file, however they spell its path.
fn rows_by_file<'a>(sheet: &'a Sheet, column: &str) -> Result<Vec<(PathBuf, Vec<Row<'a>>)>> {
    // Resolving a path asks the file system, so it is done once for each spelling.
    let (mut finder, mut by_name, mut by_path) = (paths::Finder::default(), HashMap::new(), HashMap::new());
    let mut files: Vec<(PathBuf, Vec<Row<'a>>)> = Vec::new();
    for row in sheet.rows() {
        let name = row.required_text(column)?;
        if !by_name.contains_key(name) {
            let file = finder.find(paths::folder_of(sheet.path()), name).ok_or_else(|| {
                row.invalid(column, "a name that fits one file; rename the files whose names are not Unicode")
            })?;
            let index = *by_path.entry(paths::resolve(&file)).or_insert(files.len());
            if index == files.len() {
                files.push((file, Vec::new()));
            }
            by_name.insert(name, index);
        }
        files[by_name[name]].1.push(row);
    }
    Ok(files)
}

/// The rows of one file, or none if they say that the machine never ran in it.
fn timed_rows<'r, 'a>(sheet: &Sheet, file_column: &str, rows: &'r [Row<'a>]) -> Result<&'r [Row<'a>]> {
    let times = sheet.layout.times();
    let has_times = |row: &Row<'_>| times.iter().any(|columns| row.text(&columns.time).is_some());
    match rows.iter().find(|row| !has_times(row)) {
        None => Ok(rows),
        Some(row) if rows.iter().any(has_times) => Err(Error::ContradictoryRows {
            origin: sheet.origin(row.line()),
            file: row.required_text(file_column)?.to_owned(),
        }),
        Some(_) => Ok(&[]),
    }
}

fn write_rows(mut writer: impl Write, rows: &[[Vec<u8>; 3]]) -> io::Result<()> {
    // Through memory, since csv hides the kind of an I/O error and callers look for a closed pipe.
    let mut table = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| table.write_record(row))?;
    writer.write_all(&table.into_inner().map_err(csv::IntoInnerError::into_error)?)?;
    writer.flush()
}
