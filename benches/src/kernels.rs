//! Each kind of layer alone, in a stack deep enough to hide the way in. No windows overlap.

use anyhow::Result;
use stethos_nn::{Architecture, Padding};

use crate::Work;
use crate::networks::{sequence, windows};

/// 1,536 rows through 32 square layers of 128, all in the cache: the best case for a matrix product.
pub(crate) fn gemm() -> Result<Work> {
    windows((0..32).fold(Architecture::for_windows(1, 128), |layers, _| layers.dense(128)).build()?, 1536, 1)
}

/// As in MobileNetV2's second block.
pub(crate) fn pointwise() -> Result<Work> {
    let stem = Architecture::for_windows(16, 32).image_conv(16, 1);
    windows((0..8).fold(stem, |layers, _| layers.dense(96).relu6().dense(16)).build()?, 32 * 16, 16)
}

pub(crate) fn depthwise() -> Result<Work> {
    let stem = Architecture::for_windows(16, 32).image_conv(96, 1);
    windows((0..24).fold(stem, |layers, _| layers.depthwise(1).bias().relu6()).global_mean().build()?, 32 * 16, 16)
}

/// As in the activity network.
pub(crate) fn conv3x3() -> Result<Work> {
    let stem = Architecture::for_windows(5, 128).image_conv(32, 1);
    windows((0..12).fold(stem, |layers, _| layers.conv3x3().bias().relu()).build()?, 64 * 5, 5)
}

/// As in Deep Xi.
pub(crate) fn time_conv() -> Result<Work> {
    let stem = Architecture::for_sequences(64);
    sequence((0..40).fold(stem, |layers, index| layers.time_conv(64, 1 << (index % 5), Padding::Causal)).build()?)
}
