use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use stethos::features::{LogMel, MelSettings};
use stethos::{Channel, FrontEnd};

use crate::jobs::clips;
use crate::{Work, noise, work};

pub(crate) fn log_mel(_: &Path) -> Result<Work> {
    let (plan, samples) = (LogMel::new(MelSettings::default())?, noise(160_000, 0));
    work(move || Ok(plan.compute(&samples)?))
}

pub(crate) fn decode_log_mel(folder: &Path) -> Result<Work> {
    let (front_end, clips) = (FrontEnd::new(MelSettings::default(), Channel::default())?, clips(folder, None)?);
    work(move || Ok(clips.par_iter().try_for_each(|clip| front_end.log_mel(clip).map(drop))?))
}
