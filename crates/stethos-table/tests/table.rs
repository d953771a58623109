//! Tables as people save them, and the refusals.
#![cfg(test)]

use std::path::Path;

use stethos_table::{Result, Table, spreadsheet_safe_path};

const COLUMNS: [&str; 2] = ["file", "score"];

fn saved(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn scores(table: Result<Table>) -> Result<Vec<(String, f64)>> {
    table?.rows().map(|row| Ok((row.required_text("file")?.to_owned(), row.number("score")?))).collect()
}

fn expected() -> Vec<(String, f64)> {
    vec![("a.wav".into(), 0.5), ("b.wav".into(), -1.125)]
}

#[test]
fn every_dialect_gives_the_same_rows() {
    let plain = "file,score\na.wav,0.5\nb.wav,-1.125\n";
    let utf16: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(scores(Table::read(saved(utf16), &COLUMNS)).unwrap(), expected());
    for text in [
        plain,
        "file,score\na.wav,0.5\nb.wav,-1.125\nTotal,-0.625\nAverage:,\n",
        "note,file,score\n,a.wav,0.5\nmean,b.wav,-1.125\nTOTAL,,-0.625\n",
        "\u{feff}FILE;Score\r\na.wav;0,5\r\n;\r\nb.wav;-1,125",
        "Report, May\r\rscore\tnote\tfile\r5e-1\t\ta.wav\r\u{2212}1.125\tok\tb.wav\r",
        "file, score,\n \"a.wav\", \"0.5\",\nfile,score\nb.wav , -1.125,\n",
        "file,score\na.wav,\"0,5\"\nb.wav,\"-1,125\"\n",
    ] {
        assert_eq!(scores(Table::read(saved(text), &COLUMNS)).unwrap(), expected(), "{text:?}");
    }
}

#[test]
fn headerless_tables_find_their_delimiter() {
    for text in [
        "a.wav,0.5\nb.wav,-1.125",
        "a.wav;0,5\nb.wav;-1,125",
        "File\tScore\na.wav\t0,5\nb.wav\t-1,125",
        "sep=,\nPump 3\n# Exported: 14.03.2027\nclip,value\na.wav,0.5\nb.wav,-1.125",
    ] {
        assert_eq!(scores(Table::read_headerless(saved(text), &COLUMNS)).unwrap(), expected(), "{text:?}");
    }
    assert!(scores(Table::read_headerless(saved("a.wav,n/a\nb.wav,1"), &COLUMNS)).is_err());
}

#[test]
fn refusals_name_file_line_and_value() {
    for (text, message) in [
        ("name,score\n", "no header row with the columns file, score"),
        ("file,score,Score\n", "line 1: more than one column"),
        ("file,score\na,0,5\n", "line 2: 3 cells"),
        ("file,score\r\n\r\n\r\na,\r\n", "line 4: no value for score"),
        ("file,score\n\"a\nb\",1\nc,NaN\n", "line 4: score is \"NaN\""),
        ("file,score\na,\"1,234\"\n", "line 2: score is \"1,234\""),
        ("file;score\na;0,5\nb;1.234\n", "line 3: score is \"1.234\""),
        ("file;score\na;1.234.567\nb;1.234\n", "line 3: score is \"1.234\""),
        ("file;score\na;1.23,5\n", "line 2: score is \"1.23,5\""),
        ("file;score\na;1,234.5,6\n", "line 2: score is \"1,234.5,6\""),
        ("file,score,note\na,1,\"loud\nb,2,\n", "line 2: a quote is never closed"),
    ] {
        let file = saved(text);
        let error = scores(Table::read(&file, &COLUMNS)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert!(error.starts_with(file.path().to_str().unwrap()), "{error}");
    }
}

#[test]
fn grouped_digits_are_read_where_they_cannot_be_decimals() {
    for (cell, value) in [
        ("1,234.5", 1234.5),
        ("-1.234,5", -1234.5),
        ("1,234,567", 1_234_567.0),
        ("12\u{a0}345,678", 12_345.678),
        ("1'234", 1234.0),
    ] {
        assert_eq!(scores(Table::read(saved(format!("file;score\na;{cell}")), &COLUMNS)).unwrap()[0].1, value);
    }
}

#[test]
fn flags_are_read_in_any_case() {
    let table = Table::read(saved("on\nTRUE\nNo\n1.000\n0E+00\nmaybe\n"), &["on"]).unwrap();
    let flags: Vec<_> = table.rows().map(|row| row.flag("on").ok()).collect();
    assert_eq!(flags, [Some(true), Some(false), Some(true), Some(false), None]);
}

#[test]
fn paths_do_not_look_like_formulas() {
    for (path, safe) in [("=1.wav", "./=1.wav"), ("-6dB/a.wav", "./-6dB/a.wav"), ("a=b.wav", "a=b.wav")] {
        assert_eq!(spreadsheet_safe_path(Path::new(path)), safe);
    }
}
