//! Logs as people save them.

use std::io::Read;

use petriscope::{Error, LogReader};
use umpl_filter::EventGraph;

type Rows = Vec<(u64, String, [Option<f64>; 2])>;

fn read(file: impl Read) -> Result<Rows, Error> {
    let graph = EventGraph::builder()
        .place("enter", "Exit gate", 0, ())
        .build()
        .unwrap();
    let (mut log, mut rows) = (LogReader::new(file, &graph)?, Vec::new());
    while let Some(row) = log.next_row()? {
        rows.push((row.line, row.id.into(), row.stamps.try_into().unwrap()));
    }
    Ok(rows)
}

/// Hands out one byte at a time, so that every line ending is split between reads.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

const CLEAN: &str = "train,enter,Exit gate\nA,1.5,20\nB,,-3\n";

#[test]
fn a_log_is_the_same_however_it_was_saved() {
    let expected = [
        ("A".to_owned(), [Some(1.5), Some(20.0)]),
        ("B".to_owned(), [None, Some(-3.0)]),
    ];
    let wide: Vec<_> = format!("\u{feff}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect();
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("Exit gate", "\"Exit \r\ngate\""),
        "\"A title\nof two lines\"\n\"train\nno\";enter;\"Exit\n\ngate\"\nA;1,5;20\nB;;-3".into(),
        format!("\"A stray quote\n{}", CLEAN.replace("B,", "\"B\",")),
        "train,\"Load at\n08:00, kg\",enter,Exit gate\nA,,1.5,20\nB,,,-3".into(),
        format!("\"Report for\nenter\"\n{CLEAN}"),
        format!("Trains, Monday\n\n{}\n,,\n  \n", CLEAN.replace('\n', "\n\n")),
        "\"Train\", EXIT_GATE ,note,\"Enter\"\n,-,-,-\n A ,2e1,\"two\nlines\",\"1,5\"\nB,-3,5\" pipe,NA\n".into(),
    ];
    for file in texts.iter().map(String::as_bytes).chain([&wide[..]]) {
        for rows in [read(file), read(Trickle(file))] {
            let rows: Vec<_> = rows
                .unwrap()
                .into_iter()
                .map(|(_, id, stamps)| (id, stamps))
                .collect();
            assert_eq!(rows, expected, "{}", String::from_utf8_lossy(file));
        }
    }
}

#[test]
fn a_wrapped_heading_keeps_its_column_and_the_lines_below_their_numbers() {
    let header = "\"Exit\ngate\",enter\n";
    let rows = read(format!("{header}20,1\n{header}30,2\n").as_bytes()).unwrap();
    let row = |line, enter, exit| (line, String::new(), [Some(enter), Some(exit)]);
    assert_eq!(rows, [row(3, 1.0, 20.0), row(6, 2.0, 30.0)]);
    // A quote that takes in rows is no heading.
    let rows = read(&b"enter,Exit gate,\"note\n1,20,\n2,30,5\" pipe\n"[..]).unwrap();
    assert_eq!(rows, [row(2, 1.0, 20.0), row(3, 2.0, 30.0)]);
}

#[test]
fn a_row_in_which_nothing_was_seen_is_kept() {
    let entries = |text: &str| {
        read(text.as_bytes())
            .unwrap()
            .iter()
            .map(|row| (row.0, row.2[0]))
            .collect::<Vec<_>>()
    };
    let expected = [(2, Some(1.0)), (3, None), (4, None), (5, Some(4.0))];
    assert_eq!(entries("enter,Exit gate\n1,\n,\n,\n4,\n"), expected);
    assert_eq!(entries("id,enter\na,1\nb,\nc,\nd,4\n"), expected);
    assert_eq!(entries("enter\r\n1\r\n\r\n\"\"\r\n4\r\n\r\n"), expected);
}

#[test]
fn a_broken_log_gets_its_line_and_column() {
    let cases: &[(&[u8], _)] = &[
        (
            b"enter,note\n1,\"late\n2,ok\n3,\"slow\"\n",
            "line 2, column 2: a quote opens here",
        ),
        (
            b"id;enter\na;47.231\nb;48.053\n",
            "line 2, column 2: under `enter`, `47.231` could have decimals or",
        ),
        (
            b"id,enter,note\na,1,110,\n",
            "line 2, column 4: the header has 3 cells",
        ),
        (
            b"train,point\n1,enter\n",
            "line 1: no column names an event",
        ),
        (
            b"id,enter\r\n\r\na,1\r\n\r\nb,soon\r\n",
            "line 5, column 2: under `enter`, `soon` is not a time",
        ),
        (
            b"title\rid,enter\r\"a\rb\",1\r\"c\rd\",inf",
            "line 5, column 2: under `enter`, `inf` is not a time",
        ),
        (
            b"id,enter,Exit gate\na,1\n",
            "line 2, column 3: the header has 3 cells, but this row has 2",
        ),
        (
            b"id,enter\na,1,5\n",
            "line 2, column 3: the header has 2 cells, but this row has 3",
        ),
        (
            b"enter,note\n1,ok\n2,\"open\n3,ok\n",
            "line 3, column 2: a quote opens here",
        ),
        (
            b"id\tenter\na\t1,234\n",
            "line 2, column 2: under `enter`, `1,234` could have decimals or",
        ),
        (
            b"id;enter\na;1,5\nb;1.234\n",
            "line 3, column 2: under `enter`, `1.234` has another decimal mark",
        ),
        (
            b"id,enter\na,1\n\xe9,2\n",
            "line 3, column 1: this is not UTF-8",
        ),
        (b"\xe9,enter\n", "line 1: this is not UTF-8"),
        (
            b"enter,id,enter\n",
            "line 1, column 3: `enter` already has column 1",
        ),
        (
            b"\nin,out\n1,2\n",
            "line 2: no column names an event: the log has `in`, `out`, and the model has `enter`, `Exit gate`",
        ),
        (b"", "line 1: the log is empty"),
    ];
    for &(file, message) in cases {
        let error = read(file).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_later_time_settles_what_a_mark_means() {
    for file in [
        "id;enter\na;1.234\nb;2.5\n",
        "id\tenter\na\t1,234\nb\t2,5\n",
        "id;enter\na;1,234\n",
    ] {
        assert_eq!(read(file.as_bytes()).unwrap()[0].2[0], Some(1.234));
    }
}
