//! What paths say about clips.

use stethos_eval::Domain::{Source, Target};
use stethos_eval::Label::{Anomalous, Normal};
use stethos_eval::Split::{Supplemental, Test, Train};
use stethos_eval::{ClipName, Edition, section_of};

#[test]
fn every_layout_is_understood() {
    #[rustfmt::skip]
    let cases = [
        ("fan/test/anomaly_id_02_00000007.wav", Some(Anomalous), Some("id_02"), None, Some(Test)),
        ("id_01_00000007.wav", None, Some("id_01"), None, None),
        ("section_01_target_train_normal_0002_anomaly_id_7.wav", Some(Normal), Some("section_01"), Some(Target), Some(Train)),
        ("section_03_source_test_0000.wav", None, Some("section_03"), Some(Source), Some(Test)),
        ("fan/target_test/section_03_0000.wav", None, Some("section_03"), Some(Target), Some(Test)),
        ("supplemental/section_00_machine_0001_vel_1.5.wav", None, Some("section_00"), None, Some(Supplemental)),
        (r"C:\mimii\pump\id_00\Abnormal\00000001.wav", Some(Anomalous), Some("id_00"), None, None),
        ("abnormal/old/normal/1.wav", Some(Normal), None, None, None),
        ("normal/anomaly_3.flac", Some(Anomalous), None, None, None),
        ("target/normal_days/not_normal.wav", None, None, None, None),
        ("normal/../1.wav", None, None, None, None),
        ("", None, None, None, None),
    ];
    for (path, label, section, domain, split) in cases {
        let name = ClipName::parse(path);
        assert_eq!(
            (name.label, name.section.as_deref(), name.domain, name.split),
            (label, section, domain, split),
            "{path}"
        );
    }
}

#[test]
fn a_section_is_a_dcase_name_or_the_nearest_plain_folder() {
    for (path, section) in [
        ("valve/train/section_00_source_train_normal_0000_x.wav", Some("section_00")),
        ("pump/id_04/normal/monday/1.wav", Some("id_04")),
        ("plant/Pump 3/train/normal/1.wav", Some("Pump 3")),
        ("./test/1.wav", None),
    ] {
        assert_eq!(section_of(path).as_deref(), section, "{path}");
    }
}

#[test]
fn test_clips_imply_their_edition() {
    for (path, edition) in [
        ("normal_id_01_00000000.wav", Edition::Dcase2020),
        ("pump/normal/1.wav", Edition::Dcase2020),
        ("section_00_source_test_normal_0000.wav", Edition::Dcase2021),
        ("section_03_target_test_0000.wav", Edition::Dcase2021),
        ("section_00_source_test_normal_0000_noAttribute.wav", Edition::Dcase2022),
        ("section_03_0000.wav", Edition::Dcase2022),
    ] {
        assert_eq!(Edition::of_clip(path), edition, "{path}");
    }
}
