use std::fmt;

/// A fault in a file that was read all the same. The message does not name the file.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The file holds less audio than its header declares, or ends in the middle of it.
    Truncated {
        /// The length that was read.
        seconds: f64,
    },
    /// A WAV or AIFF header's length is a placeholder or out of date, so the file was read to its end.
    NotFinalised {
        /// The length that was read.
        seconds: f64,
    },
    /// A WAV header's overall size is not that of the file. The audio itself is whole.
    WrongRiffSize,
    /// A WAV file has its 24-bit samples in the low bytes of 32, against the format's rule.
    RightJustified,
    /// The file declares no length, so a missing end cannot be noticed.
    UnknownLength,
    /// A WAV file's 24-bit samples are either very quiet or in the low bytes of 32. They were read as quiet.
    MaybeRightJustified,
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated { seconds } => {
                write!(formatter, "part of the recording is missing; read the {seconds:.3} s that are there")
            }
            Self::NotFinalised { seconds } => {
                write!(formatter, "the header's length was never finalised; read the {seconds:.3} s that are there")
            }
            Self::WrongRiffSize => formatter.write_str("the header gives a wrong file size; the audio is whole"),
            Self::RightJustified => {
                formatter.write_str("the 24-bit samples are in the low bytes of their 32-bit slots; read them as such")
            }
            Self::MaybeRightJustified => formatter.write_str(
                "the sound stays below -48 dBFS; if it was louder, its 24-bit samples are in the low bytes of their \
                 32-bit slots, against its header, and it should be saved again as plain 16 or 24-bit PCM",
            ),
            Self::UnknownLength => {
                formatter.write_str("the header gives no length, so a missing end would go unnoticed")
            }
        }
    }
}
