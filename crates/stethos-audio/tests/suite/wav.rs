use stethos_audio::{Audio, Channel, Reader, Result, Warning, WavEncoding, WavWriter, write_wav, write_wav_16};

use crate::{assert_fails, noise, saved};

const SAMPLES: [i16; 8] = [0, 1, -1, 12_345, -32_768, 32_767, -300, 77];
const SECONDS: f64 = 0.001;

pub(crate) fn chunk(id: &[u8], size: u32, body: &[u8]) -> Vec<u8> {
    [id, &size.to_le_bytes(), body].concat()
}

/// The body of a format chunk at 8 kHz.
pub(crate) fn format(tag: u16, channels: u16, sample_bytes: u16, bits: u16) -> Vec<u8> {
    let frame_bytes = channels * sample_bytes;
    let rates = [8000, 8000 * u32::from(frame_bytes)].map(u32::to_le_bytes);
    [
        [tag, channels].map(u16::to_le_bytes).as_flattened(),
        rates.as_flattened(),
        &frame_bytes.to_le_bytes(),
        &bits.to_le_bytes(),
    ]
    .concat()
}

fn extensible(channels: u16, sample_bytes: u16, valid_bits: u16) -> Vec<u8> {
    let extension = [22, valid_bits, 0, 0, 1, 0, 0, 0x10, 0x80, 0xAA00, 0x3800, 0x719B].map(u16::to_le_bytes);
    [&format(0xFFFE, channels, sample_bytes, 8 * sample_bytes), extension.as_flattened()].concat()
}

pub(crate) fn riff(format: &[u8], chunks: &[u8]) -> Vec<u8> {
    let body = [b"WAVE", &chunk(b"fmt ", format.len() as u32, format)[..], chunks].concat();
    chunk(b"RIFF", body.len() as u32, &body)
}

fn wav(format: &[u8], data: &[u8]) -> Vec<u8> {
    riff(format, &chunk(b"data", data.len() as u32, data))
}

pub(crate) fn encoded<const N: usize>(encode: impl Fn(i16) -> [u8; N]) -> Vec<u8> {
    SAMPLES.map(encode).concat()
}

pub(crate) fn scaled(sample: i16) -> f32 {
    f32::from(sample) / 32_768.0
}

pub(crate) fn read(bytes: &[u8]) -> Result<Audio> {
    Audio::read(saved(bytes))
}

#[track_caller]
pub(crate) fn assert_reads(bytes: &[u8], warning: Option<Warning>) {
    let audio = read(bytes).unwrap();
    assert_eq!(audio.channel(0).unwrap(), SAMPLES.map(scaled));
    assert_eq!(audio.warnings(), warning.as_slice());
}

#[test]
fn every_encoding_gives_the_same_samples() {
    let left_justified = encoded(|sample| (i32::from(sample) << 16).to_le_bytes());
    assert_reads(&wav(&format(1, 1, 2, 16), &encoded(i16::to_le_bytes)), None);
    assert_reads(&wav(&format(1, 1, 3, 24), &encoded(|sample| [0, sample as u8, (sample >> 8) as u8])), None);
    assert_reads(&wav(&format(3, 1, 4, 32), &encoded(|sample| scaled(sample).to_le_bytes())), None);
    assert_reads(&wav(&format(3, 1, 8, 64), &encoded(|sample| f64::from(scaled(sample)).to_le_bytes())), None);
    for format in [format(1, 1, 4, 32), format(1, 1, 4, 24), extensible(1, 4, 24)] {
        assert_reads(&wav(&format, &left_justified), None);
    }
}

#[test]
fn right_justified_samples_are_recognised() {
    // Sign-extended or not.
    for mask in [-1, 0xFF_FFFF] {
        let data = encoded(|sample| (i32::from(sample) & mask).to_le_bytes());
        let audio = read(&wav(&format(1, 1, 4, 24), &data)).unwrap();
        assert_eq!(audio.channel(0).unwrap(), SAMPLES.map(|sample| scaled(sample) / 256.0));
        assert_eq!(audio.warnings(), [Warning::RightJustified]);
    }
}

#[test]
fn right_justified_samples_that_were_widened_are_not_quietly_too_quiet() {
    let widened = |mask: i32| encoded(|sample| (i32::from(sample) << 8 & mask).to_le_bytes());
    assert_reads(&wav(&format(1, 1, 4, 24), &widened(-1)), Some(Warning::RightJustified));
    assert_reads(&wav(&extensible(1, 4, 24), &widened(0xFF_FFFF)), Some(Warning::RightJustified));
    // These are also the bytes of a quiet recording that follows its header.
    let audio = read(&wav(&extensible(1, 4, 24), &widened(-1))).unwrap();
    assert_eq!(audio.channel(0).unwrap(), SAMPLES.map(|sample| scaled(sample) / 256.0));
    assert_eq!(audio.warnings(), [Warning::MaybeRightJustified]);
    assert!(read(&wav(&extensible(1, 4, 24), &[0; 8])).unwrap().warnings().is_empty());
}

#[test]
fn wrong_sizes_are_read_with_a_warning() {
    let (format, data) = (format(1, 1, 2, 16), encoded(i16::to_le_bytes));
    for size in [0, 2, 8, 0x7FFF_FFFF, u32::MAX] {
        assert_reads(&riff(&format, &chunk(b"data", size, &data)), Some(Warning::NotFinalised { seconds: SECONDS }));
    }
    assert_reads(&riff(&format, &chunk(b"data", 3 << 30, &data)), Some(Warning::Truncated { seconds: SECONDS }));
    for riff_size in [0, 48, 255] {
        let mut bytes = wav(&format, &data);
        bytes[4] = riff_size;
        assert_reads(&bytes, Some(Warning::WrongRiffSize));
    }
}

#[test]
fn metadata_is_not_taken_for_sound() {
    let data = chunk(b"data", 16, &encoded(i16::to_le_bytes));
    let id3v1 = [&b"TAG"[..], &[b'x'; 125]].concat();
    for before in [vec![], chunk(b"bext", 3, b"abc\0"), chunk(b"bext", 3, b"abc")] {
        for after in [&chunk(b"cue ", 4, &[0; 4]), &chunk(b"LIST", 900, b"cut"), &id3v1, &vec![0]] {
            assert_reads(&riff(&format(1, 1, 2, 16), &[&before[..], &data, after].concat()), None);
        }
    }
}

#[test]
fn a_header_behind_other_bytes_is_not_left_to_symphonia() {
    let tagged = [&b"ID3\x03\0\0\0\0\x01\x02"[..], &[0; 130], &wav(&format(1, 1, 2, 16), &encoded(i16::to_le_bytes))];
    assert_reads(&tagged.concat(), None);
    // symphonia's WAV reader overflows on this many channels.
    let mut crowded = format(1, 1, 2, 16);
    crowded[2..4].fill(0xFF);
    assert_fails(read(&[&[0xFF; 8][..], &wav(&crowded, &[0; 2])].concat()), "unsupported format");
}

#[test]
fn rf64_takes_its_sizes_from_ds64() {
    let sizes = [[88u64, 16, 8].map(u64::to_le_bytes).as_flattened(), &[0; 4]].concat();
    let chunks = [
        chunk(b"RF64", u32::MAX, b"WAVE"),
        chunk(b"ds64", 28, &sizes),
        chunk(b"fmt ", 16, &format(1, 1, 2, 16)),
        chunk(b"data", u32::MAX, &encoded(i16::to_le_bytes)),
    ];
    assert_reads(&chunks.concat(), None);
}

#[test]
fn channels_are_chosen_by_index() {
    let frame: Vec<u8> = (0..64).flat_map(i16::to_le_bytes).collect();
    let file = saved(wav(&extensible(64, 2, 16), &frame));
    let read = |channel| Reader::open(&file, channel, None)?.read_to_end();
    assert_eq!(read(Channel::Index(63)).unwrap(), [scaled(63)]);
    assert_eq!(read(Channel::Mean).unwrap(), [scaled(63) / 2.0]);
    assert_fails(read(Channel::Index(0)), "channel 1 is all zeros, but channel 2 has sound");
    assert_fails(read(Channel::Index(64)), "no channel 65");
    assert_eq!(Audio::interleaved([0.0; 4], 2, 8000).unwrap().to_mono(Channel::default(), 8000).unwrap(), [0.0; 2]);
}

#[test]
fn refusals_give_their_cause() {
    let mut no_rate = format(1, 1, 2, 16);
    no_rate[4..8].fill(0);
    for (bytes, message) in [
        (vec![], "no samples"),
        (b"file,start,end".to_vec(), "not a WAV"),
        (b"riff....".to_vec(), "Wave64"),
        (wav(&format(1, 1, 2, 16), &[]), "no samples"),
        (wav(&no_rate, &[0; 2]), "0 Hz"),
        (wav(&format(1, 0, 2, 16), &[0; 2]), "0 channels"),
        (wav(&format(1, 1, 4, 16), &[0; 4]), "frames of 4 bytes"),
        (wav(&format(2, 1, 1, 4), &[0; 2]), "ADPCM"),
        (wav(&format(3, 1, 4, 32), &[[0; 32].as_slice(), &f32::NAN.to_le_bytes()].concat()), "0.001 s is NaN"),
    ] {
        assert_fails(read(&bytes), message);
    }
    assert_fails(Audio::mono(vec![f32::INFINITY], 8000), "is inf");
    assert_fails(Audio::mono(vec![0.0], 0), "0 Hz");
    assert_fails(Audio::interleaved([0.0; 3], 2, 8000), "3 samples do not divide");
}

#[test]
fn written_files_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.wav");
    let samples = noise(10_000, 1);
    write_wav(&path, &samples, 16_000).unwrap();
    assert_eq!(Audio::read(&path).unwrap().channel(0).unwrap(), samples);

    let mut samples = SAMPLES.map(scaled);
    samples[5] = 1.5;
    assert_eq!(write_wav_16(&path, &samples, 8000).unwrap(), 1);
    assert_fails(write_wav(&path, &[f32::NAN], 8000), "NaN");
    WavWriter::create(&path, 8000, WavEncoding::Float32).unwrap().write(&[0.5]).unwrap();
    // Neither the failed nor the abandoned write has left a trace.
    assert_reads(&std::fs::read(&path).unwrap(), None);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
