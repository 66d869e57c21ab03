//! The workflow of `docs/line-guide.md`, checked against the stamps that it hides.

use crate::answers::table;
use crate::harness::{Folder, Outcome, example};

fn lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The guide's files, with the fitted model.
fn fitted() -> Folder {
    let log = example("pipeline-log");
    let outer = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        [0, 1, 2, 6].map(|column| cells[column]).join(",") + "\n"
    };
    let folder = Folder::with(&[
        ("structure.json", example("pipeline")),
        ("net.json", example("slow-stage")),
        ("log.csv", log),
        ("early.csv", &lines(log.lines().take(501))),
        ("outer.csv", &log.lines().map(outer).collect::<String>()),
    ]);
    run(
        &folder,
        "fit early.csv --structure structure.json -o model.json",
    );
    folder
}

fn run(folder: &Folder, line: &str) -> Outcome {
    let outcome = folder.run(line);
    assert_eq!(outcome.status, Some(0), "{}", outcome.notes);
    outcome
}

/// The true time of each scan.
fn scans(log: &Outcome) -> Vec<f64> {
    let ends = log.numbers("scan").into_iter().zip(log.numbers("scanned"));
    ends.map(|(start, done)| done - start).collect()
}

#[test]
fn the_hidden_stage_is_found_to_be_the_bottleneck() {
    let folder = fitted();
    let report = run(&folder, "analyze model.json --rows 2000").csv;
    assert!(
        report.contains("Bottleneck  scan → scanned → scan"),
        "{report}"
    );

    run(
        &folder,
        "estimate model.json outer.csv --losses l.csv --incidents i.csv",
    );
    let (log, losses) = (table(&folder, "log.csv"), table(&folder, "l.csv"));
    assert_eq!(losses.column("to")[0], "scanned");
    assert!(losses.numbers("share")[0] > 0.6);
    assert!((losses.numbers("delay")[0] / mean(&scans(&log)) - 1.0).abs() < 0.03);

    let [made, scanned] = ["made", "scanned"].map(|name| log.numbers(name));
    let is_dry = made[1..]
        .iter()
        .zip(&scanned)
        .map(|(a, b)| f64::from(a > b));
    let dry = mean(&is_dry.collect::<Vec<_>>());
    let mut ends = losses.column("from").into_iter().zip(losses.column("to"));
    let feed = ends.position(|(from, to)| from == "made" && to == "scan");
    assert!((0.2..0.5).contains(&dry), "the maximum binds both ways");
    assert!((losses.numbers("binding")[feed.unwrap()] - dry).abs() < 0.03);

    let late = table(&folder, "i.csv").column("row");
    let starts = log.numbers("sum");
    for row in [740, 743, 769] {
        assert!(late.contains(&row.to_string()) && starts[row - 1] > scanned[row - 1] + 1.0);
    }
    assert!(late.len() < 20, "{late:?}");
}

#[test]
fn the_net_warns_only_once_the_hidden_stage_has_slowed_down() {
    let folder = fitted();
    run(
        &folder,
        "estimate model.json outer.csv --online --places places.csv",
    );
    let places = table(&folder, "places.csv").csv;
    let is_kept = |line: &&str| line.starts_with("row") || line.contains(",scan,scanned,");
    std::fs::write(
        folder.path("scan.csv"),
        lines(places.lines().filter(is_kept)),
    )
    .unwrap();

    // The usual delays are sharp and the hold-ups long, which must not throw an estimate far off.
    let truth = scans(&table(&folder, "log.csv"));
    let least = truth.iter().copied().fold(f64::MAX, f64::min);
    let delays = table(&folder, "scan.csv").numbers("delay");
    assert!(delays.iter().all(|&delay| delay > 0.8 * least));

    let trace = run(
        &folder,
        "run net.json --data scan.csv --unit-column to --time-column row",
    );
    let warned = trace
        .column("fired")
        .iter()
        .position(|fired| fired.contains("warn"));
    let warned = warned.expect("it warns");
    assert!(
        mean(&truth[warned - 10..warned]) > 2.15 && warned < 720,
        "{warned}"
    );
}
