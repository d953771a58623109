/// The result of a fallible call of this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be fitted or rebuilt. Positions count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There were no rows or no scores.
    #[error("there is nothing to learn from: no {what} were given")]
    Empty {
        /// What was missing.
        what: &'static str,
    },
    /// The values do not divide into rows.
    #[error("{values} values in the {what} do not make whole rows of {dimension}")]
    Ragged {
        /// What was given.
        what: &'static str,
        /// How many values it held.
        values: usize,
        /// The length of a row.
        dimension: usize,
    },
    /// A stored part has the wrong length.
    #[error("expected {expected} values in the {what}, found {found}")]
    Length {
        /// The part.
        what: &'static str,
        /// The length that the other parts imply.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A value is NaN or infinite.
    #[error("value {index} of the {what} is not a finite number")]
    NotFinite {
        /// What held the value.
        what: &'static str,
        /// Its position in the slice.
        index: usize,
    },
    /// A setting, a stored number or a result lies outside its range.
    #[error("the {what} must be {expected}, but is {found}")]
    OutOfRange {
        /// The number's name.
        what: &'static str,
        /// Its range, in words.
        expected: &'static str,
        /// Its value.
        found: f64,
    },
    /// A covariance matrix has no Cholesky factor.
    #[error("a covariance matrix is not positive definite")]
    NotPositiveDefinite,
}

/// Passes on a number that is finite and satisfies `holds`.
pub(crate) fn in_range(
    what: &'static str,
    found: f64,
    expected: &'static str,
    holds: impl Fn(f64) -> bool,
) -> Result<f64> {
    if found.is_finite() && holds(found) {
        return Ok(found);
    }
    Err(Error::OutOfRange { what, expected, found })
}

pub(crate) fn finite(what: &'static str, found: f64) -> Result<f64> {
    in_range(what, found, "finite", |_| true)
}

pub(crate) fn positive(what: &'static str, found: f64) -> Result<f64> {
    in_range(what, found, "above 0", |value| value > 0.0)
}

pub(crate) fn not_negative(what: &'static str, found: f64) -> Result<f64> {
    in_range(what, found, "0 or more", |value| value >= 0.0)
}

/// Refuses a slice that is empty or holds NaN or an infinity.
pub(crate) fn check_values<T: Copy + Into<f64>>(what: &'static str, values: &[T]) -> Result<()> {
    if values.is_empty() {
        return Err(Error::Empty { what });
    }
    match values.iter().position(|&value| !value.into().is_finite()) {
        Some(index) => Err(Error::NotFinite { what, index }),
        None => Ok(()),
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Length { what, expected, found })
}
