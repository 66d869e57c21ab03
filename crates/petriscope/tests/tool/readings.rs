//! `run --data`, `run --why` and `life`.

use crate::harness::{Folder, Outcome, example};

const READINGS: &str =
    "unit,time,increase\na,0,0.05\na,120,0.3\na,400,0.9\nb,75.5,0.1\nb,300,0.7\n";
const RUN: &str = "run net.json --data in.csv";
const LIFE: &str = "life net.json in.csv --place health --limit wear>=10 --particles 500";

fn folder(net: &str, readings: &str) -> Folder {
    Folder::with(&[("net.json", net), ("in.csv", readings)])
}

fn wear(readings: &str, line: &str) -> Outcome {
    folder(example("wear"), readings).run(line)
}

#[test]
fn each_unit_has_a_line_for_each_tick_and_reading_up_to_the_horizon() {
    let run = wear(READINGS, &format!("{RUN} --horizon 130"));
    assert_eq!(run.column("unit").concat(), "aaaaabbbbb");
    assert_eq!(
        run.column("time").join(" "),
        "0 50 100 120 130 0 50 75.5 100 130"
    );
    assert_eq!(run.column("fired").join("|"), "||inspect||||inspect|||");
    let means = run.numbers("health.wear.mean");
    assert!((means[0] - 0.025).abs() < 1e-12 && means[5] == 0.0);
}

#[test]
fn a_unit_ends_at_its_last_reading_or_when_the_condition_holds() {
    let times = wear(READINGS, RUN).column("time");
    assert_eq!(
        (times.len(), times[9].as_str(), times[17].as_str()),
        (18, "400", "300")
    );
    let run = wear(READINGS, &format!("{RUN} --until tokens(warning)>0"));
    assert_eq!(run.numbers("warning").iter().sum::<f64>(), 2.0);
}

#[test]
fn the_layout_of_the_file_does_not_matter() {
    for line in [RUN, LIFE] {
        let expected = wear(READINGS, line).csv;
        for readings in [
            "unit,time,increase\na,400,0.9\nb,300,0.7\na,0,0.05\nb,75.5,0.1\na,120,NA\na,120,0.3\n",
            "\u{feff}Pumps\r\n\r\nIncrease; Time;note;Unit\r\n0,05;0;;a\r\n0,3;120;ok;a\r\n;;;\r\n\
             0,9;400;;a\r\n0,1;75,5;;b\r\n0,7;300;;b",
        ] {
            assert_eq!(wear(readings, line).csv, expected);
        }
        let renamed = READINGS.replace("unit,time", "pump,hours");
        let named = format!("{line} --unit-column pump --time-column hours");
        assert_eq!(wear(&renamed, &named).csv, expected);
    }
}

#[test]
fn a_unit_depends_neither_on_the_others_nor_on_the_threads() {
    let readings = example("crack-growth-readings");
    let life = |readings: &str, threads| {
        let folder = folder(example("crack-growth"), readings);
        let line = LIFE.replace("wear>=10", "length>=49.8");
        let mut command = folder.command(line.split(' '));
        command.env("RAYON_NUM_THREADS", threads);
        Outcome::of(command).csv
    };
    let without_first = |csv: &str| -> String {
        csv.split_inclusive('\n')
            .filter(|line| !line.starts_with("A,"))
            .collect()
    };
    let all = life(readings, "1");
    assert_eq!(all.lines().count(), readings.lines().count());
    assert_eq!(life(&without_first(readings), "3"), without_first(&all));
}

#[test]
fn a_missing_first_reading_is_no_nan() {
    let readings = "unit,time,increase\na,0,\na,100,0.2\nb,0,nan\n";
    assert_eq!(wear(readings, RUN).numbers("health.wear.mean")[0], 0.0);
    let medians = wear(readings, LIFE).numbers("p50");
    assert!(medians.len() == 3 && medians.iter().all(|time| (4500.0..5500.0).contains(time)));
}

#[test]
fn a_row_of_totals_is_no_unit() {
    for row in ["Total,895.5,2.05", "SUM:,,2.05"] {
        let run = wear(&format!("{READINGS}{row}\n"), RUN);
        assert_eq!(run.csv, wear(READINGS, RUN).csv);
        assert!(run.notes.contains("line 7"), "{}", run.notes);
    }
}

#[test]
fn units_that_may_be_one_are_noted() {
    assert_eq!(wear(READINGS, RUN).notes, "");
    let notes = wear(&format!("{READINGS}A,500,1.1\n"), RUN).notes;
    assert!(notes.contains("`a`, `A` are taken as two units"), "{notes}");
}

#[test]
fn a_wild_reading_is_told_and_applied() {
    let wild = wear(&format!("{READINGS}a,200,9999\n"), RUN);
    assert!(
        wild.notes
            .contains("unit `a`: at time 200, `increase` reads 9999"),
        "{}",
        wild.notes
    );
    assert_eq!(wild.status, Some(0));
    assert!(wild.numbers("health.wear.mean")[5] > 1000.0);
}

#[test]
fn a_unit_that_breaks_off_does_not_lose_the_others() {
    let folder = folder(example("wear"), &format!("{READINGS}a,1.7e12,1\n"));
    let life = folder.run(&format!("{LIFE} -o out.csv"));
    life.assert_refused("1 of 2 units");
    life.assert_refused("unit `a`");
    assert_eq!(
        std::fs::read_to_string(folder.path("out.csv"))
            .unwrap()
            .lines()
            .count(),
        3
    );
}

#[test]
fn life_is_zero_past_the_limit_and_inf_if_it_is_never_reached() {
    let life = |limit| {
        wear(
            "time,increase\n2000,4\n",
            &(LIFE.replace("wear>=10", limit) + " --within 100"),
        )
        .csv
    };
    assert_eq!(
        life("wear>=3"),
        "unit,time,p05,p50,p95,probability\n,2000,0,0,0,1\n"
    );
    assert!(life("wear<=-1").ends_with(",2000,inf,inf,inf,0\n"));
}

#[test]
fn a_trace_says_why_each_transition_fired() {
    let readings = "unit,time,increase\na,2000,4.5\n";
    let line = format!("{RUN} --until tokens(warning)>0");
    let run = wear(readings, &format!("{line} --why"));
    let why: Vec<_> = run
        .column("why")
        .into_iter()
        .filter(|why| !why.is_empty())
        .collect();
    assert_eq!(why[0], "inspect: increase reads 4.5");
    let start =
        "warn: probability(health, wear >= 8) > 0.05 holds, probability(health, wear >= 8) = ";
    let value: f64 = why[1].strip_prefix(start).unwrap().parse().unwrap();
    let [mean, variance] = ["mean", "variance"].map(|moment| {
        let values = run.numbers(&format!("health.wear.{moment}"));
        values[values.len() - 2]
    });
    let exact = particle_density::distribution::standard_normal_cdf((mean - 8.0) / variance.sqrt());
    assert!((value - exact).abs() < 1e-6);

    let folder = folder(example("expert-system"), "");
    let [plain, told] =
        ["", "--why"].map(|flag| folder.run(&format!("run net.json --steps 12 {flag}")));
    assert_eq!(plain.column("p3.x.mean"), told.column("p3.x.mean"));
    assert!(told.column("why")[9].starts_with("t1: mean(p1) <= 17 holds, mean(p1) = 16."));
}

#[test]
fn bad_input_is_refused_by_cause_and_place() {
    for (readings, message) in [
        (
            "unit,cycles,increase\na,1,1\n",
            "no column `time` among `unit`, `cycles`, `increase`",
        ),
        ("id,time,increase\na,1,1\n", "--unit-column"),
        ("unit,time,depth\na,1,1\n", "no column `increase`"),
        ("unit,time,increase\n", "no readings"),
        ("unit,time,increase\na,-1,1\n", "line 2, column 2"),
        ("unit,time,increase\na,,1\n", "line 2, column 2"),
        ("unit,time,increase\na,1,1\n,2,1\n", "line 3, column 1"),
        ("unit,time,increase\na,1,<0.1\n", "under `increase`, `<0.1`"),
        ("unit,time,increase\na,1,inf\n", "line 2, column 3"),
        ("unit,time,increase\na,1\n", "line 2"),
    ] {
        wear(readings, RUN).assert_refused(message);
    }
    for (good, bad, message) in [
        ("health", "good", "--place: unknown numerical place `good`"),
        ("wear>", "waer>", "--limit: "),
        ("500", "1", "--particles"),
        ("500", "500 --within 1e30", "--within"),
    ] {
        wear(READINGS, &LIFE.replace(good, bad)).assert_refused(message);
    }
    folder(example("expert-system"), READINGS)
        .run(RUN)
        .assert_refused("net.json: ");
}
