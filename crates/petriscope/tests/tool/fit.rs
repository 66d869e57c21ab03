use std::fmt::Write;

use petriscope::{Model, write_graph};
use serde_json::Value;

use crate::harness::{Folder, example};

const SERVICES: &str = r#"{"format": 1, "event_graph": {
  "events": ["B", "C", "D"], "inputs": ["A"], "classes": {"express": 1, "stopping": 2},
  "places": [
    {"from": "A", "to": "B", "loadings": [0.6], "by_class": {
      "express": {"delay": {"lognormal": {"median": 30, "sigma": 0.05}}},
      "stopping": {"delay": {"lognormal": {"median": 120, "sigma": 0.05}}}}},
    {"from": "B", "to": "C", "delay": {"gamma": {"shape": 100, "scale": 0.4}}, "loadings": [0.6],
     "hold_up": {"probability": 0.05, "extra": {"exponential": {"mean": 20}}}},
    {"from": "C", "to": "D", "delay": {"uniform": {"min": 50, "max": 60}}, "by_class": {"express": {"delay": 40}}}
  ]}}"#;

/// A folder with `log.csv`, which has an id and 300 rows of that model.
fn logged() -> (Folder, String) {
    let mut starts = String::from("train,A\n");
    (1..=300).for_each(|row| writeln!(starts, "{row},{}", 600 * row).unwrap());
    let folder = Folder::with(&[("true.json", SERVICES), ("starts.csv", &starts)]);
    let log = folder
        .run("simulate true.json --rows 300 --inputs starts.csv")
        .csv;
    std::fs::write(folder.path("log.csv"), &log).unwrap();
    (folder, log)
}

#[test]
fn a_written_graph_reads_back_the_same() {
    for text in [SERVICES, example("flow-line"), example("rail-line")] {
        let read = |bytes: &[u8]| match Model::read(bytes) {
            Ok(Model::Graph(graph)) => graph,
            other => panic!("{other:?}"),
        };
        let (graph, mut written) = (read(text.as_bytes()), Vec::new());
        write_graph(&graph, &mut written).unwrap();
        assert_eq!(read(&written), graph);
    }
}

#[test]
fn a_fault_in_the_classes_has_its_path() {
    for (from, to, message) in [
        (
            r#""express": {"delay": 40}"#,
            r#""local": {}"#,
            "places[2].by_class.local: `local` is not in `classes`",
        ),
        (
            r#""stopping": 2"#,
            r#""stopping": 2, "freight": 1"#,
            "places[0]: the class `freight` has no `delay`",
        ),
        (
            r#""stopping": 2"#,
            r#""stopping": -2"#,
            "classes: the share of `stopping`",
        ),
        (
            "[0.6]",
            "[0.8, 0.8]",
            "places[0].by_class.express: loadings are correlations",
        ),
        (
            r#""probability": 0.05"#,
            r#""probability": 5"#,
            "places[1]: the probability of a hold-up",
        ),
    ] {
        let folder = Folder::with(&[("bad.json", &SERVICES.replacen(from, to, 1))]);
        folder.run("analyze bad.json").assert_refused(message);
    }
}

#[test]
fn backtest_scores_what_fit_and_estimate_give() {
    let (folder, log) = logged();
    let lines: Vec<Vec<_>> = log.lines().map(|line| line.split(',').collect()).collect();
    let earlier: Vec<_> = log.lines().take(151).collect();
    let later = lines[..1]
        .iter()
        .chain(&lines[151..])
        .map(|cells| format!("{},{}", cells[1], cells[4]));
    std::fs::write(folder.path("earlier.csv"), earlier.join("\n")).unwrap();
    std::fs::write(
        folder.path("later.csv"),
        later.collect::<Vec<_>>().join("\n"),
    )
    .unwrap();
    let fitted = folder.run("fit earlier.csv -o model.json");
    assert!(
        fitted.notes.contains("the line is `A`, `B`, `C`, `D`;"),
        "{}",
        fitted.notes
    );
    assert!(
        fitted.notes.contains("B → B (1 token, at most"),
        "{}",
        fitted.notes
    );
    let times = folder
        .run("estimate model.json later.csv")
        .numbers("estimate");
    let errors = times
        .chunks(3)
        .zip(&lines[151..])
        .flat_map(|(times, cells)| {
            [0, 1].map(|at| times[at] - cells[at + 2].parse::<f64>().unwrap())
        });
    let rmse = (errors.map(|error| error * error).sum::<f64>() / 300.0).sqrt();

    let report: Value =
        serde_json::from_str(&folder.run("backtest log.csv --observe A,D --json").csv).unwrap();
    let figure = |method: &str| report[method]["rmse"].as_f64().unwrap();
    assert!((figure("model") - rmse).abs() < 1e-3 * rmse);
    assert!(
        figure("model") < figure("interpolation") && figure("interpolation") < figure("forward")
    );
    assert_eq!(report["sensors"].as_array().unwrap().len(), 2);
    assert!(
        folder
            .run("backtest log.csv --observe a,d")
            .csv
            .contains("extra sensor")
    );
}

#[test]
fn the_line_is_found_among_other_columns_and_a_class_column_names_the_classes() {
    let mut text = String::from("ref,kind,load,out,in,mid\n");
    for row in 1..=60 {
        let (start, kind, run) = (
            500 * row,
            ["bolt", "nut"][row % 2],
            20 + 40 * (row % 2) + row % 5,
        );
        writeln!(
            text,
            "{row},{kind},{},{},{start},{}",
            row % 7,
            start + run + 30 + row % 3,
            start + run
        )
        .unwrap();
    }
    let outcome = Folder::with(&[("log.csv", &text)]).run("fit log.csv --class kind");
    assert!(
        outcome.notes.contains("the line is `in`, `mid`, `out`;"),
        "{}",
        outcome.notes
    );
    assert!(
        outcome
            .csv
            .contains(r#""classes": {"bolt": 0.5, "nut": 0.5}"#),
        "{}",
        outcome.csv
    );
}

#[test]
fn what_cannot_be_learnt_or_scored_is_refused() {
    let (folder, _) = logged();
    for (line, message) in [
        ("fit log.csv --events A,X", "no column for `X`"),
        ("fit log.csv --events B,A", "`A` comes before `B`"),
        ("fit log.csv --class kind", "no column `kind`"),
        ("fit log.csv --class train", "1 to 64 classes"),
        (
            "fit starts.csv --structure true.json",
            "no column for `B`, `C`, `D`",
        ),
        ("fit log.csv -o log.csv", "is an input"),
        (
            "backtest log.csv --observe A,X",
            "`X` is none of the events",
        ),
        ("backtest log.csv --observe A,B,C,D", "nothing to score"),
    ] {
        folder.run(line).assert_refused(message);
    }
}

#[test]
fn commands_that_use_only_the_overall_laws_say_so() {
    let (folder, _) = logged();
    for line in [
        "analyze true.json",
        "draw true.json",
        "estimate true.json log.csv --method enclosure",
    ] {
        let outcome = folder.run(line);
        assert!(
            outcome.status == Some(0) && outcome.notes.contains("over all rows"),
            "{}",
            outcome.notes
        );
    }
}
