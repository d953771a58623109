use std::io;
use std::path::{Path, PathBuf};

/// The result of a fallible call of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why scores could not be evaluated or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Table(#[from] stethos_table::Error),

    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },

    #[error("score {index} is NaN")]
    NanScore { index: usize },

    #[error("the threshold is NaN")]
    NanThreshold,

    #[error("the false-positive rate of a partial AUC must be above 0 and at most 1, but is {found}")]
    MaxFpr { found: f64 },

    #[error("{clip} {flaw}")]
    Clip { clip: PathBuf, flaw: Flaw },

    #[error("{path}, line {line}: {clip} {flaw}")]
    Row { path: PathBuf, line: usize, clip: PathBuf, flaw: Flaw },

    #[error("{path}: the table has no rows")]
    NoRows { path: PathBuf },

    #[error("{folder}: no anomaly_score_*.csv files here or one folder down")]
    NoSubmission { folder: PathBuf },

    #[error("{first} and {second} both hold a submission; name one of them")]
    SeveralSubmissions { first: PathBuf, second: PathBuf },

    #[error(
        "{path}: not a DCASE file name, which ends in <machine>_id_NN.csv, \
         <machine>_section_NN_<domain>_test.csv or <machine>_section_NN_test.csv"
    )]
    FileName { path: PathBuf },

    #[error(
        "{first} and {second} are named for different years of the challenge or different data sets, which are scored differently"
    )]
    MixedEditions { first: PathBuf, second: PathBuf },

    #[error(
        "{folder}: no data set was recognised; a machine's folder should hold train/ and test/, \
         or id_NN/normal/ and id_NN/abnormal/"
    )]
    NoDataset { folder: PathBuf },

    #[error("there must be at least one run, and all runs must score the same clips")]
    UnlikeRuns,

    #[error("{path} is missing, though {counterpart} exists")]
    MissingScores { path: PathBuf, counterpart: PathBuf },
}

/// What is wrong with one clip's entry.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Flaw {
    #[error(
        "has no label; start its name with normal_ or anomaly_, keep it in a folder named so, \
         or give a submission its ground truth"
    )]
    Unlabelled,

    #[error("is listed more than once")]
    Doubled,

    #[error("has a score that is not a finite number")]
    NotFinite,

    #[error("is in neither the source nor the target domain")]
    NoDomain,

    #[error("has no decision, though other clips have")]
    Undecided,

    #[error("is not among the data set's test clips")]
    NotInDataset,

    #[error("has no row in {0}")]
    MissingFrom(PathBuf),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
