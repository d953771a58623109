use std::path::{Path, PathBuf};

use approx::assert_abs_diff_eq;
use rand::RngExt;
use stethos_audio::{Audio, Channel, Reader, is_audio_file};

use crate::{assert_fails, rng, saved, tone};

/// Each file with the error of its codec.
const TONES: [(&str, f32); 6] = [
    ("tone.flac", 4e-5),
    ("tone.aiff", 4e-5),
    ("alac.m4a", 4e-5),
    ("tone.mp3", 0.05),
    ("tone.ogg", 0.05),
    ("aac.m4a", 0.1),
];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/tones").join(name)
}

#[test]
fn every_codec_gives_the_tones() {
    for (name, error) in TONES {
        assert!(is_audio_file(name.to_uppercase()));
        let audio = Audio::read(path(name)).unwrap();
        assert_eq!((audio.rate(), audio.channels(), audio.warnings()), (16_000, 2, &[][..]), "{name}");
        for (channel, hz) in [(0, 440.0), (1, 1000.0)] {
            let decoded = audio.channel(channel).unwrap();
            assert_eq!(decoded.len(), 8000, "{name}");
            assert_abs_diff_eq!(decoded[2000..6000], tone(hz, 16_000, 6000)[2000..], epsilon = error);
        }
    }
    assert!(!is_audio_file("wav") && !is_audio_file("a.csv"));
}

#[test]
fn pieces_give_the_bits_of_the_whole() {
    for (name, ..) in TONES {
        for (channel, rate) in [(Channel::Index(1), 16_000), (Channel::Mean, 11_025)] {
            let mut reader = Reader::open(path(name), channel, Some(rate)).unwrap();
            assert_abs_diff_eq!(reader.seconds_hint().unwrap(), 0.5, epsilon = 0.1);
            let mut pieces = Vec::new();
            while let Some(piece) = reader.next_piece().unwrap() {
                pieces.extend_from_slice(piece);
            }
            assert_eq!(pieces, Audio::read(path(name)).unwrap().to_mono(channel, rate).unwrap());
        }
    }
}

#[test]
fn a_cut_file_never_passes_for_whole() {
    for (name, ..) in TONES {
        let bytes = std::fs::read(path(name)).unwrap();
        let whole = Audio::read(path(name)).unwrap();
        for length in (0..bytes.len()).step_by(97) {
            if let Ok(cut) = Audio::read(saved(&bytes[..length])) {
                assert_ne!(name, "tone.flac", "cut at {length}");
                assert!(!cut.warnings().is_empty() || cut.channel(0) == whole.channel(0), "{name} cut at {length}");
            }
        }
    }
}

#[test]
fn a_damaged_flac_is_refused_or_unharmed() {
    let bytes = std::fs::read(path("tone.flac")).unwrap();
    let whole = Audio::read(path("tone.flac")).unwrap();
    let mut rng = rng(1);
    for index in (0..200).chain((200..bytes.len()).step_by(13)) {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1 << rng.random_range(0..8);
        if let Ok(audio) = Audio::read(saved(damaged)) {
            assert_eq!(
                (audio.rate(), audio.channel(0), audio.channel(1)),
                (16_000, whole.channel(0), whole.channel(1)),
                "byte {index}"
            );
        }
    }
}

#[test]
fn a_damaged_ogg_page_is_not_skipped_in_silence() {
    let bytes = std::fs::read(path("tone.ogg")).unwrap();
    for index in (0..bytes.len()).step_by(29) {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1;
        let is_noticed = Audio::read(saved(damaged)).map_or(true, |audio| !audio.warnings().is_empty());
        assert!(is_noticed, "byte {index}");
    }
}

#[test]
fn a_reader_does_not_carry_on_after_an_error() {
    let mut bytes = std::fs::read(path("tone.flac")).unwrap();
    bytes[3000] ^= 1;
    let file = saved(bytes);
    let mut reader = Reader::open(&file, Channel::default(), None).unwrap();
    assert_fails(reader.read_to_end(), "is corrupt or missing");
    assert_fails(reader.next_piece(), "already failed");
}
