use stethos::{Error, audio, denoise, features};

use crate::inputs::LogClock;

/// The flag that gets a user past an error. The libraries know nothing of flags.
pub(crate) fn hint(error: &(dyn std::error::Error + 'static)) -> Option<&'static str> {
    if let Some(audio::Error::NotWavStream { .. }) = error.downcast_ref() {
        return Some("for samples without a header, pass --raw");
    }
    if let Some(error) = error.downcast_ref() {
        return LogClock::hint(error);
    }
    Some(match error.downcast_ref::<Error>()?.cause() {
        Error::Audio(audio::Error::DeadChannel { .. } | audio::Error::NoSuchChannel { .. }) => {
            "choose the channel with --channel; a model keeps the one it was fitted with"
        }
        Error::Audio(error) => return LogClock::hint(error),
        Error::Features(features::Error::WrongBandCount { .. }) => "a model's bands are set by fit --bands",
        Error::Denoise(denoise::Error::WrongRate { .. }) => "both fit and denoise fit take --sample-rate",
        Error::MissingActivity { .. } => "pass --activity LOG, a CSV of file,start,end",
        Error::MissingSection | Error::UnknownSection { .. } => "name it with --section",
        Error::RateTooLow { .. } => "record at a higher rate, or fit with a lower --sample-rate",
        _ => return None,
    })
}
