//! Pictures and sounds as `data:` URIs, so that the page needs no other file.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use stethos::Spectrogram;

use super::stretch::Sound;
use crate::Result;
use crate::limits::{PICTURE_HEIGHT, PICTURE_WIDTH};
use crate::plot::extent;

/// Evenly spaced colours of matplotlib's viridis (CC0), whose lightness rises steadily, in grey print too.
const COLOURS: [[u8; 3]; 5] = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
/// About a decibel each. More would cost bytes and show nothing.
const SHADES: u8 = 64;

/// The levels that the darkest and the brightest colour stand for.
pub(super) struct Palette {
    floor: f32,
    ceiling: f32,
}

impl Palette {
    /// Leaves out the extremes, so that digital silence or one bang does not use up the colours.
    pub(super) fn fitting<'a>(spectrograms: impl Iterator<Item = &'a Spectrogram>) -> Self {
        const WIDEST_DB: f32 = 70.0;
        let mut levels: Vec<f32> = spectrograms.flat_map(Spectrogram::values).copied().collect();
        levels.sort_unstable_by(f32::total_cmp);
        let at = |per_mille: usize| levels.get(levels.len() * per_mille / 1000).copied().unwrap_or_default();
        let ceiling = at(999);
        Self { floor: at(20).max(ceiling - WIDEST_DB).min(ceiling - 1.0), ceiling }
    }

    fn shade(&self, level: f32) -> u8 {
        (((level - self.floor) / (self.ceiling - self.floor) * f32::from(SHADES)) as u8).min(SHADES - 1)
    }
}

fn colour(shade: u8) -> [u8; 3] {
    let place = f32::from(shade) / f32::from(SHADES) * (COLOURS.len() - 1) as f32;
    let [low, high] = [0, 1].map(|next| COLOURS[place as usize + next].map(f32::from));
    std::array::from_fn(|part| (low[part] + (high[part] - low[part]) * place.fract()) as u8)
}

/// A PNG with time to the right and frequency upwards. A pixel that covers several values shows
/// the loudest, which keeps clicks and lines.
pub(super) fn picture(log_mel: &Spectrogram, palette: &Palette) -> Result<String> {
    let (frames, bands) = (log_mel.frames(), log_mel.bands());
    let (width, height) = (frames.min(PICTURE_WIDTH), bands.min(PICTURE_HEIGHT));
    let mut pixels = vec![0; width * height];
    for (index, &level) in log_mel.values().iter().enumerate() {
        let (x, y) = (index / bands * width / frames, height - 1 - index % bands * height / bands);
        pixels[y * width + x] = palette.shade(level).max(pixels[y * width + x]);
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..SHADES).flat_map(colour).collect::<Vec<_>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(data_uri("image/png", &bytes))
}

/// The gain that brings the loudest of `sounds` to half of full scale. Many recordings are too faint to hear.
pub(super) fn gain<'a>(sounds: impl Iterator<Item = &'a Sound>) -> f32 {
    let peak = extent(sounds.flat_map(|sound| &sound.samples).map(|sample| f64::from(sample.abs()))).end;
    if peak > 0.0 { (0.5 / peak) as f32 } else { 1.0 }
}

/// A 16-bit WAV file, which every browser plays.
pub(super) fn player(sound: &Sound, gain: f32) -> Result<String> {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: sound.rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, format)?;
    for sample in &sound.samples {
        writer.write_sample((sample * gain * f32::from(i16::MAX)).round() as i16)?;
    }
    writer.finalize()?;
    Ok(data_uri("audio/wav", bytes.get_ref()))
}

fn data_uri(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
