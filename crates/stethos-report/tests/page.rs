//! What a page holds, read from its text.
#![cfg(test)]

use std::io::Cursor;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use stethos::audio::write_wav;
use stethos::{Activity, Clip, Detector, Verdict};
use stethos_report::{Html, Report};
use stethos_sim::{Fault, Kind, Machine};

const SECONDS: f64 = 4.0;
const FAULT: Option<Fault> = Some(Fault::Bearing);

struct Plant {
    folder: tempfile::TempDir,
    machine: Machine,
    detector: Detector,
}

impl Plant {
    fn new() -> Self {
        Self::with(16_000, SECONDS)
    }

    fn with(rate: u32, seconds: f64) -> Self {
        let machine = Machine::new(Kind::Steady, 0).with_severity(10.0).with_sample_rate(rate);
        let healthy = (0..16).map(|seed| machine.record_in_factory(seconds, None, seed).samples);
        let healthy = healthy.map(|samples| Clip::from_samples(samples, rate).unwrap());
        let detector = Detector::builder().sample_rate(rate).fit(healthy).unwrap();
        Self { folder: tempfile::tempdir().unwrap(), machine, detector }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn judge(&self, clip: Clip) -> (Clip, Verdict) {
        let verdict = self.detector.score(&clip).unwrap();
        (clip, verdict)
    }

    fn file(&self, name: &str, samples: &[f32]) -> (Clip, Verdict) {
        write_wav(self.path(name), samples, self.machine.sample_rate()).unwrap();
        self.judge(Clip::file(self.path(name)))
    }

    fn record(&self, name: &str, fault: Option<Fault>, seed: u64) -> (Clip, Verdict) {
        self.file(name, &self.machine.record_in_factory(SECONDS, fault, seed).samples)
    }

    fn report<'a>(&'a self, clips: &'a [(Clip, Verdict)]) -> Report<'a> {
        Report::new(&self.detector, pairs(clips))
    }

    fn page(&self, clips: &[(Clip, Verdict)]) -> String {
        complete(self.report(clips).render().unwrap())
    }
}

fn pairs(clips: &[(Clip, Verdict)]) -> impl Iterator<Item = (&Clip, &Verdict)> {
    clips.iter().map(|(clip, verdict)| (clip, verdict))
}

fn complete(page: Html) -> String {
    assert!(page.omissions().is_empty(), "{:?}", page.omissions());
    page.as_str().to_owned()
}

/// Every text that lies between `start` and the next `end`.
fn between<'a>(page: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    page.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

fn paths<'a>(page: &'a str, class: &str) -> Vec<&'a str> {
    between(page, &format!("<path class=\"{class}\" d=\""), "\"")
}

fn embedded(page: &str, media_type: &str) -> Vec<Cursor<Vec<u8>>> {
    let texts = between(page, &format!("data:{media_type};base64,"), "\"");
    texts.into_iter().map(|text| Cursor::new(BASE64_STANDARD.decode(text).unwrap())).collect()
}

fn sounds(page: &str) -> Vec<Vec<i16>> {
    let decode = |wav| hound::WavReader::new(wav).unwrap().into_samples().map(Result::unwrap).collect();
    embedded(page, "audio/wav").into_iter().map(decode).collect()
}

#[test]
fn the_answer_comes_first_and_the_worst_clip_stands_beside_the_median_healthy_one() {
    let plant = Plant::new();
    let mut clips: Vec<_> = (0..3).map(|seed| plant.record(&format!("{seed}.wav"), None, seed)).collect();
    clips.sort_by(|a, b| a.1.score.total_cmp(&b.1.score));
    clips.push(plant.record("worn.wav", FAULT, 99));
    let page = plant.page(&clips);

    assert_eq!(between(&page, "<h1>", "</h1>"), ["1 of 4 clips is anomalous"]);
    let header = between(&page, "<header", "</header>")[0];
    assert!(header.contains("worn.wav") && header.contains("dB louder than when healthy"), "{header}");
    assert_eq!(
        between(&page, "Healthy:</b> <bdi>", "<"),
        [clips[1].0.path().unwrap().file_name().unwrap().to_str().unwrap()]
    );
    assert_eq!(["below", "above", "changed"].map(|class| paths(&page, class)[0].matches('M').count()), [3, 1, 1]);
    assert_eq!(sounds(&page).iter().map(Vec::len).collect::<Vec<_>>(), [64_000; 2]);
    let size = |png| png::Decoder::new(png).read_info().unwrap().info().size();
    assert_eq!(embedded(&page, "image/png").into_iter().map(size).collect::<Vec<_>>(), [(125, 128); 2]);

    assert!(!page.contains("<script") && !page.contains("ROC curve"));
    let links = [between(&page, "src=\"", "\""), between(&page, "href=\"", "\"")].concat();
    assert!(links.iter().all(|link| link.starts_with("data:") || link.starts_with('#')));
}

#[test]
fn the_marked_region_covers_the_rows_of_the_picture_that_changed() {
    let plant = Plant::new();
    let mut samples = plant.machine.record_in_factory(SECONDS, None, 0).samples;
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample += 0.3 * (index as f64 * 3000.0 / 16_000.0 * std::f64::consts::TAU).sin() as f32;
    }
    let page = plant.page(&[plant.file("whine.wav", &samples)]);

    let mut picture = png::Decoder::new(embedded(&page, "image/png").remove(0)).read_info().unwrap();
    let mut shades = vec![0; 125 * 128];
    picture.next_frame(&mut shades).unwrap();
    let rows = shades.chunks(125).map(|row| row.iter().map(|&shade| u32::from(shade)).sum::<u32>());
    let brightest = rows.enumerate().max_by_key(|row| row.1).unwrap().0 * 1000 / 128;
    let [top, bottom] = [(" ", "H"), ("V", "H")]
        .map(|(start, end)| between(paths(&page, "changed")[0], start, end)[0].parse::<usize>().unwrap());
    assert!((top..bottom).contains(&brightest) && bottom - top < 150, "{brightest} in {top}..{bottom}");
}

#[test]
#[cfg(unix)]
fn text_from_outside_stays_text() {
    const ODD: &str = "\"'><svg onload=x>&amp;";
    let plant = Plant::new();
    let long = plant.machine.record_in_factory(30.0, FAULT, 99).samples;
    let clips =
        [plant.record(&format!("normal_{ODD}.wav"), None, 0), plant.file(&format!("faulty_{ODD}\n.wav"), &long)];
    let page = complete(plant.report(&clips).title(ODD).problems([ODD]).render().unwrap());

    let escaped = "&#34;&#39;&#62;&#60;svg onload=x&#62;&#38;amp;";
    assert_eq!(page.matches("onload").count(), page.matches(escaped).count());
    assert!(between(&page, "role=\"img\" aria-label=\"", "\"").iter().any(|label| label.contains(escaped)));
    assert!(page.contains("amp;\u{fffd}.wav"));
}

#[test]
fn labels_give_the_roc_curve_and_the_metrics() {
    let plant = Plant::new();
    let mut clips = ["normal_a", "anomaly_a", "normal_b", "anomaly_b", "unknown"]
        .map(|name| plant.record(&format!("{name}.wav"), None, 0));
    for ((_, verdict), score) in clips.iter_mut().zip([1.0, 2.0, 3.0, 4.0, 0.0]) {
        (verdict.score, verdict.windows[0].score.value) = (score, score);
        (verdict.threshold, verdict.anomalous) = (3.5, score > 3.5);
    }
    let page = plant.page(&clips);
    let section = between(&page, "id=\"labels\"", "</section>")[0];
    assert_eq!(paths(section, "curve"), ["M0 1000L0 500L500 500L500 0L1000 0"]);
    assert_eq!(paths(section, "above"), ["M0 500h.1"]);
    assert_eq!(between(section, "<td class=\"number\">", "<"), ["0.750", "0.737", "1.000", "0.500", "0.667"]);
    assert!(section.contains("want of a label: 1."));
    assert!(!between(&page, "Healthy:</b>", "</bdi>")[0].contains("anomaly_"));
}

#[test]
fn a_long_recording_plays_its_deciding_stretch_beside_its_own_healthy_past() {
    let plant = Plant::new();
    let samples = [None, FAULT].map(|fault| plant.machine.record_in_factory(24.0, fault, 1).samples).concat();
    let clips = [plant.file("shift.wav", &samples)];
    let (page, verdict) = (plant.page(&clips), &clips[0].1);

    assert!(page.contains("The clip is anomalous") && page.contains("over time") && page.contains("Healthy:"));
    let dots = ["below", "above"].map(|class| paths(&page, class)[0].matches('M').count());
    assert_eq!(dots[0] + dots[1], verdict.windows.len());
    let deciding = verdict.windows.iter().find(|window| window.score.value == verdict.score).unwrap();
    let [start, end] = [deciding.start, deciding.end].map(|time| (time * 16_000.0).round() as usize);
    let played = sounds(&page).remove(0);
    assert_eq!(played.len(), end - start);
    assert!(played.iter().zip(&samples[start..end]).all(|(&played, sample)| f32::from(played) * sample >= 0.0));
}

#[test]
fn without_healthy_sound_the_page_says_so_until_some_is_given() {
    let plant = Plant::new();
    let (worn, known) = ([plant.record("worn.wav", FAULT, 99)], [plant.record("known.wav", None, 0)]);
    assert!(plant.page(&worn).contains("There is no healthy sound"));
    let page = complete(plant.report(&worn).healthy(pairs(&known)).render().unwrap());
    assert!(page.contains("known.wav") && page.contains("The clip is anomalous") && !page.contains("no healthy sound"));
    assert!(plant.page(&known).contains("The clip sounds healthy"));
    assert!(plant.page(&[]).contains("No clip could be judged"));
}

#[test]
fn a_log_mel_has_a_picture_but_no_player() {
    let plant = Plant::new();
    let (log_mel, _) = plant.detector.front_end().log_mel(&plant.record("worn.wav", FAULT, 99).0).unwrap();
    log_mel.write_npy(plant.path("worn.npy")).unwrap();
    for clip in [Clip::file(plant.path("worn.npy")), Clip::from(log_mel)] {
        let page = plant.page(&[plant.judge(clip)]);
        assert_eq!((embedded(&page, "image/png").len(), sounds(&page).len()), (1, 0));
    }
}

#[test]
fn a_file_that_changed_since_it_was_scored_costs_only_its_own_pictures() {
    let plant = Plant::new();
    let clips = ["cut.wav", "gone.wav", "kept.wav"].map(|name| plant.record(name, FAULT, 99));
    write_wav(plant.path("cut.wav"), &[0.1; 100], 16_000).unwrap();
    std::fs::remove_file(plant.path("gone.wav")).unwrap();
    let page = plant.report(&clips).render().unwrap();
    assert_eq!((page.omissions().len(), page.as_str().matches("<article").count()), (2, 1));
    assert!(page.as_str().contains("3 of 3 clips") && page.as_str().contains("cut.wav: it has become shorter"));
}

#[test]
fn an_activity_model_adds_what_it_heard_over_what_the_log_says() {
    let labelled = |seed| {
        let recording = Machine::new(Kind::Intermittent, 0).record_in_factory(SECONDS, None, seed);
        let activity = Activity::new(recording.active.iter().map(|span| span.0..span.1)).unwrap();
        Clip::from_samples(recording.samples, 16_000).unwrap().with_activity(activity)
    };
    let detector = Detector::builder().method("activity").bands(32).epochs(1).fit((0..10).map(labelled)).unwrap();
    let clip = labelled(99);
    let page = complete(Report::new(&detector, [(&clip, &detector.score(&clip).unwrap())]).render().unwrap());
    let plot = between(&page, "plot activity", "</ul>")[0];
    assert_eq!(paths(plot, "logged")[0].matches('M').count(), clip.activity().unwrap().spans().len());
    assert!(paths(plot, "curve")[0].matches('L').count() > 100);
}

#[test]
fn ten_thousand_clips_with_the_longest_sounds_and_names_stay_under_20_mb() {
    let plant = Plant::with(48_000, 6.0);
    let [healthy, worn] = [(None, "a.wav"), (FAULT, "b.wav")]
        .map(|(fault, name)| plant.file(name, &plant.machine.record_in_factory(11.0, fault, 0).samples));
    let mut clips = [vec![healthy], vec![worn.clone(); 5]].concat();
    clips.extend((6..10_000).map(|index| {
        let mut verdict = worn.1.clone();
        verdict.score = verdict.threshold + (verdict.score - verdict.threshold) * f64::from(index * 37 % 997 + 1) / 1e3;
        (Clip::file(format!("{}{index}.wav", "<".repeat(1000))), verdict)
    }));
    let page = complete(plant.report(&clips).problems(vec!["<".repeat(1000); 10_000]).render().unwrap());
    assert_eq!(sounds(&page).iter().map(Vec::len).collect::<Vec<_>>(), [480_000; 10]);
    assert!(page.contains("9999 of 10000 clips") && page.contains("And 9900 more"));
    assert!(page.len() < 20_000_000, "{}", page.len());
}
