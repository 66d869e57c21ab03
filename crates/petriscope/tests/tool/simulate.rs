//! `petriscope simulate` and `petriscope example`.

use petriscope::Example;

use crate::harness::{Folder, example};

const QUEUE: &str = r#"{"format": 1, "event_graph": {"events": ["=1+1", "<b>&\"x,"], "inputs": ["in"], "places": [
    {"from": "in", "to": "=1+1", "delay": 2}, {"from": "=1+1", "to": "=1+1", "tokens": 2, "delay": 10},
    {"from": "=1+1", "to": "<b>&\"x,", "delay": 0.5}]}}"#;

#[test]
fn a_simulated_log_follows_the_firing_rule_and_reads_back_with_names_as_text() {
    let folder = Folder::with(&[
        ("queue.json", QUEUE),
        ("in.csv", "job,in\n@a,0\n-2,1\nc,0\n"),
    ]);
    let log = folder
        .run("simulate queue.json --rows 3 --inputs in.csv")
        .csv;
    assert_eq!(
        log,
        "job,in,'=1+1,\"<b>&\"\"x,\"\n'@a,0,2,2.5\n-2,1,3,3.5\nc,0,12,12.5\n"
    );
    let estimates = Folder::with(&[("queue.json", QUEUE), ("log.csv", &log)])
        .run("estimate queue.json log.csv");
    assert_eq!(estimates.column("status"), ["observed"; 6]);
    assert_eq!(estimates.column("event")[..2], ["'=1+1", "<b>&\"x,"]);
}

#[test]
fn the_seed_decides_the_log() {
    let folder = Folder::with(&[("line.json", example("flow-line"))]);
    let log = |seed| {
        folder
            .run(&format!("simulate line.json --rows 5 {seed}"))
            .numbers("m12")
    };
    assert_eq!(log(""), log(""));
    assert_ne!(log(""), log("--seed 1"));
}

#[test]
fn missing_inputs_are_named() {
    let idle = r#"{"format": 1, "event_graph": {"events": ["a"], "places": [{"from": "a", "to": "a", "tokens": 1, "delay": 1}]}}"#;
    let folder = Folder::with(&[
        ("m.json", example("three-events")),
        ("half.csv", "u1\n1\n"),
        ("gap.csv", "u1,u2\n1,2\n3,\n"),
        ("idle.json", idle),
        ("one.csv", "u1,u2\n1,2\n"),
    ]);
    for (line, message) in [
        (
            "m.json",
            "the inputs `u1`, `u2`; give their times with --inputs",
        ),
        (
            "m.json --inputs half.csv",
            "half.csv: there is no column for the input `u2`",
        ),
        (
            "m.json --inputs gap.csv",
            "gap.csv: line 3, column 2: the input `u2` needs a time",
        ),
        (
            "m.json --inputs one.csv",
            "one.csv: --rows asks for a row 2, but the log ends",
        ),
        ("idle.json", "event_graph.initial: nothing starts the graph"),
    ] {
        folder
            .run(&format!("simulate {line} --rows 2"))
            .assert_refused(message);
    }
}

#[test]
fn examples_are_listed_and_printed() {
    let folder = Folder::with(&[]);
    let list = folder.run("example").csv;
    for example in Example::ALL {
        assert!(list.contains(example.summary));
        assert_eq!(
            folder.run(&format!("example {}", example.name())).csv,
            example.text
        );
    }
    folder
        .run("example flowline")
        .assert_refused("choose from three-events, ");
}
