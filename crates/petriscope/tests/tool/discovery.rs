//! What `fit` makes of a log with no model to go by.

use crate::harness::{Folder, Outcome};

/// Sixty rows of three stamps, in seconds from 06:00 to 18:00.
fn rows() -> impl DoubleEndedIterator<Item = [u32; 3]> {
    (0..60).map(|row| {
        let start = 21_600 + 727 * row;
        [start, start + 100 + row % 7, start + 300 + row % 11]
    })
}

fn clock(time: u32) -> String {
    format!("{:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60)
}

fn log(header: &str, line: impl Fn([u32; 3]) -> String) -> String {
    header.to_owned() + &rows().map(|row| line(row) + "\n").collect::<String>()
}

fn plain([a, b, c]: [u32; 3]) -> String {
    format!("x,{a},{b},{c}")
}

fn fit(log: &str) -> Outcome {
    Folder::with(&[("log.csv", log)]).run("fit log.csv")
}

#[test]
fn what_stands_beside_the_stamps_leaves_the_model_alone() {
    let clean = log("id,A,B,C\n", plain);
    let expected = fit(&clean).csv;
    assert!(expected.contains(r#""inputs": ["A"]"#));
    let clocks = |row: [u32; 3]| row.map(clock).join(",");
    let dates = |row: [u32; 3]| {
        row.map(|time| format!("2024-03-01 {}", clock(time)))
            .join(",")
    };
    for file in [
        log("id,A,B,C\n", |row| plain(row) + ","),
        clean.replacen("\nx,22327", "\n\u{feff}id,A,B,C\nx,22327", 1),
        clean.clone() + "Mean,43000,43100,43300\n",
        log("A,B,C,took\n", |row| {
            format!("{},{}", clocks(row), clock(row[2] - row[0]))
        }),
        log("A,B,C,took\n", |row| {
            format!("{},{}", dates(row), clock(row[2] - row[0]))
        }),
        log("day,A,B,C\n", |row| format!("2024-03-01,{}", clocks(row))),
        log("id,A,B,C,Planned C\n", |row| {
            format!("{},{}", plain(row), row[0] + 250)
        }),
    ] {
        let outcome = fit(&file);
        assert_eq!(outcome.csv, expected, "{}{file}", outcome.notes);
    }
}

#[test]
fn dates_alone_make_a_line_even_if_they_repeat() {
    let file = log("ordered,shipped,price,weight\n", |[a, b, c]| {
        let day = a / 7200;
        format!("2024-03-{day:02},2024-03-{:02},{b},{c}", day + 1 + c % 4)
    });
    let notes = fit(&file).notes;
    assert!(
        notes.contains("the line is `ordered`, `shipped`;"),
        "{notes}"
    );
}

#[test]
fn a_row_is_not_taken_for_the_header() {
    for file in [
        log("", plain),
        log("", |row| row.map(clock).join(",")),
        log("A,B\n", plain),
    ] {
        fit(&file).assert_refused("this line holds times, and no header");
    }
    assert_eq!(fit(&log("id,10,20,30\n", plain)).status, Some(0));
}

#[test]
fn clock_times_with_no_colons_are_not_taken_for_numbers() {
    let file = log("A,B,C\n", |row| row.map(clock).join(",").replace(':', ""));
    fit(&file).assert_refused("clock times with no colons");
}

#[test]
fn a_log_in_the_wrong_order_or_direction_gets_a_note() {
    let newest_first: Vec<_> = rows().rev().map(plain).collect();
    let notes = fit(&format!("id,A,B,C\n{}", newest_first.join("\n"))).notes;
    assert!(notes.contains("59 of 60 rows come before"), "{notes}");

    let (out, back) = (log("id,A,B,C\n", plain), log("id,C,B,A\n", plain));
    let model = fit(&out);
    assert!(!model.notes.contains("come before"));
    let folder = Folder::with(&[
        ("m.json", &model.csv),
        ("out.csv", &out),
        ("back.csv", &back),
    ]);
    for (name, is_far) in [("out.csv", false), ("back.csv", true)] {
        let notes = folder.run(&format!("estimate m.json {name}")).notes;
        assert_eq!(notes.contains("far from what the model"), is_far, "{notes}");
    }
}

#[test]
fn a_very_wide_log_shows_its_sparse_columns_and_counts_what_is_filtered_out() {
    let (headings, cells): (String, String) = (0..6000).map(|i| (format!(",e{i}"), ",1.5")).unzip();
    let rows = [("down", "", 3), ("up", "", 110), ("up", "2.5", 1)];
    let rows = rows.map(|(way, last, count)| format!("{way}{cells},{last}\n").repeat(count));
    let file = format!("way{headings},last\n{}", rows.concat());
    let mut layout = petriscope::LogLayout::default();
    layout.filters.push("way=up".parse().unwrap());
    let log = petriscope::LogReader::discover(file.as_bytes(), &layout).unwrap();
    assert_eq!(log.events().len(), 6001);
    assert_eq!(log.notes(), ["left out 3 rows that --where does not keep"]);
}
