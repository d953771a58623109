use stethos_audio::Warning;

use crate::assert_fails;
use crate::wav::{assert_reads, encoded, read, scaled};

/// 8 kHz as an 80-bit float.
const RATE: [u8; 10] = [0x40, 0x0B, 0xFA, 0, 0, 0, 0, 0, 0, 0];

fn common(channels: u8, bits: u8, rate: [u8; 10], compression: &[u8]) -> Vec<u8> {
    let size = 18 + compression.len() as u8;
    [b"COMM\0\0\0", &[size, 0, channels, 0, 0, 0, 8, 0, bits][..], &rate, compression].concat()
}

fn sound(size: usize, samples: &[u8]) -> Vec<u8> {
    [b"SSND", &(size as u32).to_be_bytes()[..], &[0; 8], samples].concat()
}

fn aiff(first: &[u8], second: &[u8]) -> Vec<u8> {
    [b"FORM", &((4 + first.len() + second.len()) as u32).to_be_bytes()[..], b"AIFC", first, second].concat()
}

#[test]
fn every_encoding_gives_the_same_samples() {
    for (bits, compression, samples) in [
        (16, "", encoded(i16::to_be_bytes)),
        (24, "NONE", encoded(|sample| [(sample >> 8) as u8, sample as u8, 0])),
        (32, "", encoded(|sample| (i32::from(sample) << 16).to_be_bytes())),
        (16, "sowt", encoded(i16::to_le_bytes)),
        (32, "fl32", encoded(|sample| scaled(sample).to_be_bytes())),
        (64, "FL64", encoded(|sample| f64::from(scaled(sample)).to_be_bytes())),
    ] {
        let (common, sound) = (common(1, bits, RATE, compression.as_bytes()), sound(8 + samples.len(), &samples));
        assert_reads(&aiff(&common, &sound), None);
        assert_reads(&aiff(&sound, &common), None);
        assert_eq!(read(&aiff(&common, &sound)).unwrap().rate(), 8000);
    }
}

#[test]
fn wrong_sizes_are_read_with_a_warning() {
    let sized = |size| aiff(&common(1, 16, RATE, b""), &sound(size, &encoded(i16::to_be_bytes)));
    assert_reads(&sized(0), Some(Warning::NotFinalised { seconds: 0.001 }));
    assert_reads(&sized(3 << 30), Some(Warning::Truncated { seconds: 0.001 }));
}

#[test]
fn refusals_give_their_cause() {
    for (common, message) in [
        (common(0, 16, RATE, b""), "0 channels"),
        (common(1, 0, RATE, b""), "AIFF with 0 bits"),
        (common(1, 16, [0; 10], b""), "0 Hz"),
        (common(1, 16, [0x7F; 10], b""), "Hz is outside"),
        (common(1, 16, RATE, b"ima4"), "`ima4`"),
        (vec![], "lacks its common chunk"),
    ] {
        assert_fails(read(&aiff(&common, &sound(10, &[0; 2]))), message);
    }
}
