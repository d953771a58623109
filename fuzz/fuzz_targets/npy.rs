//! Log-mels in NumPy's format.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = stethos_fuzz::with_file(bytes, |path| stethos::Spectrogram::read_npy(path));
});
