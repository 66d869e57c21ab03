//! Logs with a line per stamp, and the options that pick and name what is read.

use petriscope::{Error, LogLayout, LogReader};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::harness::{Folder, example};

/// Each row as `id=stamp,stamp`, and the notes.
fn read(file: &str, layout: &LogLayout) -> Result<(Vec<String>, String), Error> {
    let mut log = LogReader::discover(file.as_bytes(), layout)?;
    let mut rows = vec![log.events().join(",")];
    while let Some(row) = log.next_row()? {
        let cell = |stamp: &Option<f64>| stamp.map_or_default(|time| time.to_string());
        let cells: Vec<_> = row.stamps.iter().map(cell).collect();
        rows.push(format!(
            "{}{}={}",
            row.id,
            row.class.unwrap_or_default(),
            cells.join(",")
        ));
    }
    Ok((rows, log.notes().join("\n")))
}

fn long(columns: &str) -> LogLayout {
    let mut layout = LogLayout::default();
    layout.long = Some(columns.parse().unwrap());
    layout
}

/// Reads lines that are written with spaces between them.
fn stamps(lines: &str) -> (Vec<String>, String) {
    let file = format!("id,at,time\n{}", lines.replace(' ', "\n"));
    read(&file, &long("id,at,time")).unwrap()
}

#[test]
fn a_shuffled_long_log_is_its_wide_one() {
    let forms: [fn(u32) -> String; 4] = [
        |time| time.to_string(),
        |time| format!("{}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60),
        |time| {
            format!(
                "{}:{:02}:{:02}",
                time / 3600 % 24,
                time / 60 % 60,
                time % 60
            )
        },
        |time| {
            jiff::Timestamp::from_second(1_700_006_400 + i64::from(time))
                .unwrap()
                .to_string()
        },
    ];
    for (seed, form) in (0..20).zip(forms.iter().cycle()) {
        let mut rng = rand_pcg::Pcg64Dxsm::seed_from_u64(seed);
        let (mut wide, mut lines) = (String::from("trip,Z,Y,X,W,V"), Vec::new());
        let mut times = [70_000; 5];
        for trip in 0..80 {
            wide = format!("{wide}\nT{trip}");
            let mut time = times[0] + rng.random_range(60..600);
            for (event, last) in "ZYXWV".chars().zip(&mut times) {
                *last = time.max(*last + 30);
                time = *last + rng.random_range(60..900);
                wide.push(',');
                // Trips join late and miss stamps, but none is in doubt about its place.
                if trip % 3 != 1 || event == 'W' || rng.random_bool(0.5) {
                    wide += &form(*last);
                    lines.push(format!("T{trip},{event},{}", form(*last)));
                }
            }
        }
        lines.extend_from_within(..20);
        lines.shuffle(&mut rng);
        let (rows, notes) = stamps(&lines.join(" "));
        assert_eq!(
            rows,
            read(&wide, &LogLayout::default()).unwrap().0,
            "seed {seed}"
        );
        assert!(
            notes.contains("left out 20 duplicates with the same"),
            "{notes}"
        );
        assert!(!notes.contains("overtook"), "{notes}");
    }
}

#[test]
fn whatever_is_left_out_is_counted() {
    let (rows, notes) = stamps("a,A,0 a,B,12 a,B,10 a,A,0 ,A,3 b,,4 c,A,NA d,A,5 d,B,9 e,B,30");
    assert_eq!(rows, ["A,B", "a=0,10", "d=5,9", "e=,30"]);
    assert_eq!(
        notes.lines().collect::<Vec<_>>(),
        [
            "read 5 stamps into 3 rows, 1 of them partial",
            "left out 1 line with no id, such as line 6",
            "left out 1 line with no event, such as line 7",
            "left out 1 line with no time, such as line 8",
            "left out 1 id with no stamp of an event",
            "left out 1 duplicate with the same id, event and time",
            "left out 1 duplicate with a later time for the same id and event, such as line 3",
            "1 row of 3 overtook the row before, such as `d` on line 10; each keeps its own stamps",
        ]
    );
}

#[test]
fn an_id_that_runs_again_makes_another_row() {
    let (rows, _) = stamps("a,B,10 a,C,20 b,A,30 b,B,40 b,C,50 a,A,1000 a,B,1010 a,C,1020");
    assert_eq!(
        rows,
        ["A,B,C", "a=,10,20", "b=30,40,50", "a=1000,1010,1020"]
    );
    let (rows, _) = stamps("a,A,0 a,B,10 b,A,20 b,B,90000");
    assert_eq!(rows, ["A,B", "a=0,10", "b=20,90000"]);
}

#[test]
fn clock_times_in_order_can_span_days() {
    let trip = |trip: u32| format!("t{trip},A,{0}:00 t{trip},B,{0}:30", 8 + trip % 10);
    let (rows, _) = stamps(&(0..30).map(trip).collect::<Vec<_>>().join(" "));
    assert_eq!(rows[21], format!("t20={},{}", 56 * 3600, 56 * 3600 + 1800));
}

#[test]
fn a_day_of_service_is_not_taken_for_the_calendar_date() {
    let file = |date| format!("id,date,at,time\n7,2024-03-01,a,23:50\n7,{date},b,00:05\n");
    let (joined, expected) = (long("id,at,date+time"), "7=85800,86700");
    assert_eq!(read(&file("2024-03-02"), &joined).unwrap().0[1], expected);
    let error = read(&file("2024-03-01"), &joined).unwrap_err().to_string();
    assert!(error.contains("line 3") && error.contains("DATE+ID"));
    let rows = read(&file("2024-03-01"), &long("date+id,at,time")).unwrap();
    assert!(rows.0[1].ends_with(expected));
    let sorted = "id,date,at,time\n7,2024-03-01,b,01:30\n7,2024-03-01,a,22:00\n";
    assert!(read(sorted, &joined).is_err());
}

#[test]
fn an_accent_matches_however_it_is_encoded() {
    let rows = stamps("1,a,0 1,caf\u{e9},1 2,a,2 2,cafe\u{301},3").0;
    assert_eq!(rows, ["a,café", "1=0,1", "2=2,3"]);
}

#[test]
fn columns_are_joined_filtered_and_renamed() {
    let file = "Export\nday;trip;kind;stop;clock\n20240302;1;slow;p-A;0:10\n20240301;1;fast;p-A;23:50\n\
                20240301;1;fast;end;24:05\n20240301;2;works;p-A;12:00\n20240302;1;slow;end;\n";
    let mut layout = long("Day+Trip,stop,day+clock");
    layout.class = Some("kind".into());
    layout.prefix = Some("p-".into());
    layout.renames = vec![("END".into(), "B".into())];
    for filters in [
        &["kind!=works"][..],
        &["kind=fast", "kind=SLOW"],
        &["trip=1.0"],
    ] {
        layout.filters = filters
            .iter()
            .map(|filter| filter.parse().unwrap())
            .collect();
        let (rows, notes) = read(file, &layout).unwrap();
        assert_eq!(
            rows,
            ["A,B", "20240301 1fast=85800,86700", "20240302 1slow=87000,"]
        );
        assert!(notes.contains("left out 1 line that --where"), "{notes}");
    }
}

#[test]
fn a_log_with_no_model_shows_its_columns_of_times() {
    for (file, events) in [
        ("n,group,A,B\n1,fast,5,9\n2,slow,15,22\n", "A,B"),
        ("A,B,note\n5,9,ok\n15,22,\n", "A,B"),
        (
            "Author,Bo\nDate,2024-03-01\n\ntrain,A,B\n705,5,9\n311,15,22\n",
            "A,B",
        ),
        ("run;load;A;B\nx;1,5;8:00;8:05\ny;2,5;8:10;8:16\n", "A,B"),
        ("train,1,2\nx,5,9\ny,15,22\n", "1,2"),
    ] {
        assert_eq!(
            read(file, &LogLayout::default()).unwrap().0[0],
            events,
            "{file}"
        );
    }
}

#[test]
fn the_tool_reads_a_long_log_as_it_does_the_wide_one() {
    let folder = Folder::with(&[
        ("line.json", example("rail-line")),
        (
            "wide.csv",
            "trip,A,exit\nx,100,500\ny,700,1150\nTotal,800,1650\n",
        ),
        (
            "long.csv",
            "way,trip,stop,time\n1,y,place-exit,1150\n1,y,place-A,700\n0,z,place-A,90\n\
             1,x,place-A,100\n1,x,place-exit,500\n1,x,place-yard,900\n",
        ),
    ]);
    for command in ["estimate line.json", "simulate line.json --rows 2 --inputs"] {
        let run = |rest: &str| folder.run(&format!("{command} {rest}"));
        let outcome = run("long.csv --long trip,stop,time --where way=1");
        assert_eq!(
            (outcome.status, outcome.csv),
            (Some(0), run("wide.csv").csv)
        );
        assert!(
            outcome.notes.contains("1 line of `place-yard`"),
            "{}",
            outcome.notes
        );
        run("long.csv").assert_refused("--long ");
        run("long.csv --long trip,stop,when").assert_refused("there is no column `when`");
        run("long.csv --long stop,trip,time")
            .assert_refused("the log has `y`, `z`, `x`, and the model has `B`");
        run("long.csv --long trip,stop,time --where way=up")
            .assert_refused("which have `way=1`, `way=0`");
    }
}

#[test]
fn a_long_log_of_dates_is_fitted_and_scored_as_its_wide_one_is() {
    let mut rng = rand_pcg::Pcg64Dxsm::seed_from_u64(0);
    let (mut wide, mut long) = (String::from("trip,kind,A,B,C"), Vec::new());
    for trip in 0..60 {
        let (kind, mut time) = (trip % 2, 80_000 + 600 * trip);
        wide = format!("{wide}\nt{trip},{kind}");
        for stop in ["A", "B", "C"] {
            time += rng.random_range(50..70) + 40 * kind;
            let date = jiff::Timestamp::from_second(1_700_006_400 + time).unwrap();
            wide = format!("{wide},{time}");
            long.push(format!("t{trip},{kind},place-{stop},{date}"));
        }
    }
    long.shuffle(&mut rng);
    let long = format!("trip,kind,stop,time\n{}", long.join("\n"));
    let folder = Folder::with(&[("wide.csv", &wide), ("long.csv", &long)]);
    for command in ["fit", "backtest --observe A,C"] {
        let run = |rest: &str| folder.run(&format!("{command} --class kind {rest}"));
        let expected = (Some(0), run("wide.csv").csv);
        for naming in ["--strip-prefix place-", "--events A,B,C"] {
            let outcome = run(&format!("long.csv --long trip,stop,time {naming}"));
            assert_eq!((outcome.status, outcome.csv), expected, "{}", outcome.notes);
        }
        run("long.csv").assert_refused("--long trip,stop,time");
    }
}

#[test]
fn a_long_log_says_which_options_it_needs() {
    let mut file = String::from("way,trip,stop,time");
    for (trip, stop) in (0..12).flat_map(|trip| (0..4).map(move |stop| (trip, stop))) {
        let (way, name) = (trip % 2, ["A", "B", "C", "D"][stop]);
        let time = 100 * trip + if way == 0 { stop } else { 9 - stop };
        file = format!("{file}\n{way},t{trip},{name},{time}");
    }
    let error = |layout| read(&file, &layout).unwrap_err().to_string();
    assert!(error(LogLayout::default()).contains("--long trip,stop,time"));
    assert!(error(long("trip,stop,time")).contains("6 in the other; choose one with --where"));
}
