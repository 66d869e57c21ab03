//! Clock times and dates, in and out.

use std::fmt::Write;

use jiff::Timestamp;
use petriscope::{Error, LogLayout, LogReader, TimeForm};
use rand::{RngExt, SeedableRng};

use crate::harness::Folder;

/// From `in`, `mid` takes between 10⅓ and 20⅔ seconds, and `out` 60 more.
const LINE: &str = r#"{"format": 1, "event_graph": {"events": ["mid", "out"], "inputs": ["in"], "places": [
    {"from": "in", "to": "mid", "delay": {"uniform": {"min": 10.3333336, "max": 20.6666664}}},
    {"from": "mid", "to": "out", "delay": 60}]}}"#;

/// Every stamp of a log, row by row, and its last form.
fn read(file: &str) -> Result<(Vec<f64>, TimeForm), Error> {
    let mut log = LogReader::discover(file.as_bytes(), &LogLayout::default())?;
    let mut stamps = Vec::new();
    while let Some(row) = log.next_row()? {
        stamps.extend(row.stamps.iter().flatten());
    }
    Ok((stamps, log.form()))
}

fn column(cells: &[&str]) -> String {
    format!("id;at\nx;{}\n", cells.join("\nx;"))
}

#[test]
fn each_form_is_read_and_written_back() {
    for (before, after) in [
        ("23:59:30.25", "24:01:00.00"),
        ("23:59:30.25", "00:01:00.00"),
        ("11:59:30.25 PM", "12:01:00.00 AM"),
        ("2024-02-29T23:59:30.25", "2024-03-01T00:01:00.00"),
        ("2024-02-29 23:59:30.25Z", "2024-03-01 00:01:00.00Z"),
        ("2024-02-29 23:59:30.25 UTC", "2024-03-01 00:01:00.00 UTC"),
        (
            "2024-12-31T23:59:30.25-05:30",
            "2025-01-01T00:01:00.00-05:30",
        ),
        (
            "2024-03-30T23:59:30.25+01:00",
            "2024-03-31T01:01:00.00+02:00",
        ),
        (
            "1969-12-31 23:59:30.25 +0100",
            "1970-01-01 00:01:00.00 +0100",
        ),
        ("20240229T235930.25+01", "20240301T000100.00+01"),
        ("29.02.2024 23:59:30,25", "01.03.2024 00:01:00.00"),
        ("12/03/2024 23:59:30.25", "13/03/2024 00:01:00.00"),
        ("3/12/2024 11:59:30.25 PM", "03/13/2024 12:01:00.00 AM"),
        ("Feb 29, 2024 23:59:30.25", "Mar 01, 2024 00:01:00.00"),
    ] {
        let (stamps, form) = read(&column(&[before, after])).unwrap();
        assert_eq!(stamps, [86_370.25, 86_460.0], "{before}");
        assert_eq!(form.format(86_460.0), after);
        assert_eq!(form.parse(after).unwrap(), 86_460.0, "{after}");
    }
}

#[test]
fn dates_agree_with_a_calendar_library() {
    let mut rng = rand_pcg::Pcg64Dxsm::seed_from_u64(1);
    let origin: Timestamp = "2000-01-01T00:00:00Z".parse().unwrap();
    let mut micros = vec![0];
    micros.extend((0..500).map(|_| rng.random_range(-10_i64.pow(15)..10_i64.pow(15))));
    let instant = |micros| origin + jiff::SignedDuration::from_micros(micros);
    let cells: Vec<_> = micros
        .iter()
        .map(|&at| format!("{:.6}", instant(at)))
        .collect();
    let (stamps, form) = read(&format!("at\n{}\n", cells.join("\n"))).unwrap();
    for ((micros, cell), stamp) in micros.iter().zip(&cells).zip(stamps) {
        assert_eq!(stamp, *micros as f64 / 1e6);
        assert_eq!(&form.format(stamp), cell);
    }
}

#[test]
fn a_clock_runs_on_through_midnights_and_nights() {
    for (file, hours) in [
        (
            "a,b\n23:00,23:30\n23:30,0:30\n23:45,0:15\n0:30,1:00\n",
            &[23., 23.5, 23.5, 24.5, 23.75, 24.25, 24.5, 25.][..],
        ),
        ("out,in\n0:30,23:30\n1:00,0:30\n", &[0.5, -0.5, 1., 0.5]),
        (
            "a,b\n8:00,9:00\n17:00,18:00\n8:00,9:00\n",
            &[8., 9., 17., 18., 32., 33.],
        ),
        (
            "a,b\n6:00,19:00\n19:30,20:00\n19:00,21:00\n",
            &[6., 19., 19.5, 20., 19., 21.],
        ),
        (
            "a,b\n8:00,13:00\n,14:00\n9:30,14:30\n",
            &[8., 13., 14., 9.5, 14.5],
        ),
        (
            "a,b\n23:30,24:30\n25:00,25:30\n5:00,6:00\n",
            &[23.5, 24.5, 25., 25.5, 29., 30.],
        ),
        (
            "a,b\n1:00,2:00\n100:00,101:00\n95:00,96:00\n",
            &[1., 2., 100., 101., 95., 96.],
        ),
    ] {
        let read: Vec<_> = read(file)
            .unwrap()
            .0
            .iter()
            .map(|time| time / 3600.0)
            .collect();
        assert_eq!(read, hours, "{file}");
    }
}

#[test]
fn an_unclear_time_gets_its_cause() {
    let day = "2024-03-01T08:00";
    for (cells, cause) in [
        (
            &["01/02/2024 08:00", "02/02/2024 08:00"][..],
            "say --dates day-first or",
        ),
        (
            &["13/02/2024 08:00", "02/14/2024 08:00"],
            "the other way round",
        ),
        (&[day, day, "01/02/24 08:00"], "a year of two digits"),
        (&["01/02/24 08:00"], "a year of two digits"),
        (&["47.231,5"], "no unit or thousands separator"),
        (
            &[day, day, "2023-02-29T08:00"],
            "is not a date of the calendar",
        ),
        (
            &[day, day, "2024-03-01T08:00+01:00"],
            "has an offset from UTC, unlike",
        ),
        (
            &["2024-03-01T08:00Z", day],
            "has no offset from UTC, unlike",
        ),
        (&[day, day, "2024-03-01T08:00 CET"], "is not a time"),
        (
            &[day, day, "08:00"],
            "is a clock time, but the times so far are dates",
        ),
        (
            &["08:00", "08:01", "480"],
            "is a plain number, but the times so far are clock",
        ),
        (
            &["1", "5", "08:00"],
            "is a clock time, but the times so far are plain",
        ),
        (
            &["08:00", "08:01", "08:61"],
            "line 4, column 2: under `at`, `08:61` is not a time",
        ),
    ] {
        let error = read(&column(cells)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_enclosure_is_rounded_outward() {
    let folder = Folder::with(&[("m.json", LINE), ("log.csv", "in\n01/02/2024 23:59:45\n")]);
    let table = folder.run("estimate m.json log.csv --method enclosure --dates day-first");
    assert_eq!(table.column("lower")[0], "01/02/2024 23:59:55.333333");
    assert_eq!(table.column("upper")[0], "02/02/2024 00:00:05.666667");
}

#[test]
fn a_deadline_is_in_the_form_of_the_log() {
    for (stamps, deadline) in [
        ("100\n200", "275.5"),
        ("12:00:00\n23:59:00", "0:00:15.5"),
        ("12:00:00\n23:59:00", "24:00:15.5"),
        ("17:00:00\n8:00:00", "8:01:15.5"),
        ("2024-03-01T08:00+01:00", "2024-03-01T07:01:15.5Z"),
        ("2024-03-01T08:00+01:00", "2024-03-01T08:01:15.5"),
    ] {
        let folder = Folder::with(&[("m.json", LINE), ("log.csv", &format!("in\n{stamps}\n"))]);
        let table = folder.run(&format!(
            "estimate m.json log.csv --deadline out={deadline}"
        ));
        let late: f64 = table.column("late").last().unwrap().parse().unwrap();
        assert!((late - 0.5).abs() < 1e-3, "{deadline}: {late}");
    }
    Folder::with(&[("m.json", LINE), ("log.csv", "in\n8:00\n")])
        .run("estimate m.json log.csv --deadline out=480")
        .assert_refused("--deadline: `480` is a plain number, but");
}

#[test]
fn a_form_survives_saving_and_resuming() {
    for (early, late) in [
        ("23:40:00\n23:50:00.5", "00:05:00\n00:15:00"),
        ("16:50:00\n17:00:00", "08:00:00"),
        ("30/04/2024 23:40\n30/04/2024 23:50", "01/05/2024 00:05"),
        (
            "2024-03-01T23:40Z\n2024-03-01T23:50Z",
            "2024-03-02T01:05+01:00",
        ),
        ("2024-03-01T23:40Z\n2024-03-01T23:50Z", ""),
    ] {
        let folder = Folder::with(&[
            ("m.json", LINE),
            ("early.csv", &format!("in\n{early}\n")),
            ("late.csv", &format!("in\n{late}\n")),
            ("whole.csv", &format!("in\n{early}\n{late}\n")),
            ("numbers.csv", "in\n5\n"),
        ]);
        let run = |rest: &str| folder.run(&format!("estimate m.json --online --forecast 2 {rest}"));
        assert_eq!(run("early.csv --save state").status, Some(0));
        let resumed = run("late.csv --resume state").column("upper");
        assert_eq!(resumed, run("whole.csv").column("upper")[4..], "{late}");
        run("numbers.csv --resume state").assert_refused("is a plain number, but");
    }
}

#[test]
fn a_simulation_is_written_in_the_form_of_its_inputs() {
    let mut inputs = String::from("in\n");
    for hour in 20..28 {
        writeln!(inputs, "{}:59:00", hour % 24).unwrap();
    }
    let folder = Folder::with(&[("m.json", LINE), ("in.csv", &inputs)]);
    let log = folder.run("simulate m.json --rows 8 --inputs in.csv");
    assert_eq!(log.column("in")[4], "00:59:00");
    let (stamps, _) = read(&log.csv).unwrap();
    for (hour, row) in (21..).zip(stamps.chunks(3)) {
        assert_eq!(row[0], f64::from(hour * 3600 - 60));
        assert!((row[2] - row[1] - 60.0).abs() < 2e-6);
    }
}

#[test]
fn initial_times_count_from_the_first_midnight_or_are_unix_times() {
    for initial in ["28800", "1709280000"] {
        let model = format!(
            r#"{{"format": 1, "event_graph": {{"events": ["tick"], "initial": {{"tick": {initial}}},
                "places": [{{"from": "tick", "to": "tick", "tokens": 1, "delay": 60}}]}}}}"#
        );
        let folder = Folder::with(&[
            ("m.json", &model),
            ("log.csv", "id,tick\na,\nb,2024-03-01T08:02Z\n"),
        ]);
        let table = folder.run("estimate m.json log.csv --online");
        assert_eq!(table.column("estimate")[0], "2024-03-01T08:01:00Z");
    }
}

/// The hours at `A` in a wide log of clock times, and its notes.
fn hours_beside(
    heading: &str,
    rows: &[(&str, &str)],
) -> Result<(Vec<f64>, String), petriscope::Error> {
    let lines: Vec<_> = rows
        .iter()
        .map(|(date, clock)| format!("x,{date},{clock},{clock}"))
        .collect();
    let file = format!("train,{heading},A,B\n{}", lines.join("\n"));
    let mut log =
        petriscope::LogReader::discover(file.as_bytes(), &petriscope::LogLayout::default())?;
    let mut hours = Vec::new();
    while let Some(row) = log.next_row()? {
        hours.push(row.stamps[0].unwrap() / 3600.0);
    }
    Ok((hours, log.notes().join("\n")))
}

#[test]
fn a_column_of_dates_gives_the_clock_times_their_days() {
    let clocks = [
        "08:00", "09:00", "08:30", "23:30", "00:30", "25:00", "07:00",
    ];
    // A weekend, a blank, and a day of service that keeps its date past midnight.
    let expected = [8.0, 33.0, 104.5, 119.5, 120.5, 145.0, 151.0];
    let days = [
        Some(7),
        Some(8),
        Some(11),
        None,
        Some(11),
        Some(12),
        Some(13),
    ];
    let spellings: [fn(u8) -> String; 4] = [
        |day| format!("2024-03-{day:02}"),
        |day| format!("202403{day:02}"),
        |day| format!("{day}/03/2024"),
        |day| format!("3/{day}/2024 0:00"),
    ];
    for spell in spellings {
        let dates = days.map(|day| day.map_or_default(spell));
        let rows: Vec<_> = dates.iter().map(String::as_str).zip(clocks).collect();
        assert_eq!(hours_beside("Service_Date", &rows).unwrap().0, expected);
    }
}

#[test]
fn dates_that_may_not_be_the_rows_own_move_nothing() {
    let rows = [("2024-03-07", "08:00"), ("2024-03-20", "09:00")];
    let (hours, notes) = hours_beside("due date", &rows).unwrap();
    assert_eq!(hours, [8.0, 9.0]);
    assert!(notes.contains("--rename 'due date=date'"), "{notes}");
}

#[test]
fn ids_that_could_be_read_as_dates_move_nothing() {
    for (heading, ids) in [
        ("trip", ["20240307", "20240308"]),
        ("run", ["1000101", "1000102"]),
        ("tag", ["45061012", "45061077"]),
    ] {
        let rows = [(ids[0], "08:00"), (ids[1], "09:00")];
        assert_eq!(hours_beside(heading, &rows).unwrap().0, [8.0, 9.0]);
    }
}

#[test]
fn a_column_of_dates_can_begin_with_blanks() {
    let mut rows = vec![("", "08:00"); 200];
    rows.extend([("2024-03-01", "09:00"), ("2024-03-04", "10:00")]);
    let hours = hours_beside("date", &rows).unwrap().0;
    assert_eq!(hours[199..], [8.0, 9.0, 82.0]);
}

#[test]
fn the_order_of_a_date_beside_clock_times_matters_once_it_changes() {
    let rows = [
        ("01/02/2024", "08:00"),
        ("01/02/2024", "09:00"),
        ("02/02/2024", "10:00"),
    ];
    assert_eq!(hours_beside("date", &rows[..2]).unwrap().0, [8.0, 9.0]);
    let error = hours_beside("date", &rows).unwrap_err().to_string();
    assert!(error.contains("--dates day-first"), "{error}");
}
