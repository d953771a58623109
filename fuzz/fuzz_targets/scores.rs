//! Tables of scores, and the clip names in them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = stethos_fuzz::with_file(bytes, |path| stethos::eval::evaluate_scores(path));
});
