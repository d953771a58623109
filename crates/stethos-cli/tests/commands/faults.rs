//! Kills and full disks.

use std::time::Duration;

use super::*;

#[test]
fn a_write_that_fails_midway_leaves_the_old_file_whole() {
    let folder = Folder::new();
    folder.succeed("fit train -o model");
    for (line, output) in [
        ("fit train -o model", "model"),
        ("update model train test/normal.wav", "model"),
        ("report model test -o page.html", "page.html"),
        ("features noise.wav -o noise.npy", "noise.npy"),
        ("denoise apply classical noise.wav -o out", "out/noise.wav"),
        ("mix test/normal.wav --noise noise.wav --snr 0 -o out", "out/normal.wav"),
    ] {
        folder.succeed(line);
        let old = fs::read(folder.path(output)).unwrap();
        // Past the limit on a file's size, a write fails as on a full disk if the signal is ignored, and else kills.
        for (trap, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
            let script = format!("{trap} ulimit -c 0; ulimit -f 8; exec \"$0\" {line}");
            let mut shell = Command::new("sh");
            let outcome =
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_stethos")]).current_dir(folder.0.path()).output();
            assert_eq!(outcome.unwrap().status.code(), status, "{line}");
            assert!(fs::read(folder.path(output)).unwrap() == old, "{line}");
        }
    }
}

#[test]
fn a_killed_fit_goes_on_from_its_last_epoch_to_the_same_model() {
    let folder = Folder::new();
    let line = "fit train --method autoencoder --bands 16 --epochs 150 -o";
    folder.succeed(&format!("{line} whole"));
    let mut child = folder.command(&format!("{line} model")).stderr(Stdio::null()).spawn().unwrap();
    while !folder.path("model.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let resumed = folder.run(&format!("{line} model"));
    assert!(resumed.status == 0 && resumed.err.contains("resuming after epoch"), "{}", resumed.err);
    assert!(fs::read(folder.path("model")).unwrap() == fs::read(folder.path("whole")).unwrap());
    assert!(!folder.path("model.checkpoint").exists());
}

#[cfg(not(feature = "cuda"))]
#[test]
fn a_gpu_that_the_build_lacks_is_named() {
    let folder = Folder::new();
    folder.succeed("fit train -o model --device cpu");
    for line in ["fit train -o other", "score model test", "denoise apply classical test -o out", "bench . -o out"] {
        folder.fail(&format!("{line} --device cuda"), "lacks the feature `cuda`");
    }
}
