//! Numbers that make no sense or ask for too much are refused by name, before any output.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Folder, example};

fn folder() -> Folder {
    Folder::with(&[
        ("line.json", example("flow-line")),
        ("log.csv", example("flow-line-log")),
        ("plant.json", example("repairable-system")),
        ("wear.json", example("wear")),
        ("in.csv", "unit,time,increase\na,50,0.1\n"),
    ])
}

/// The flag is the last word of `line`.
#[track_caller]
fn assert_refused(folder: &Folder, line: &str, value: &str, words: &str) {
    let outcome = folder.run(&format!("{line} {value}"));
    let flag = line.rsplit(' ').next().unwrap();
    let is_told = outcome.notes.contains(flag) && outcome.notes.contains(words);
    assert!(
        matches!(outcome.status, Some(1 | 2)) && outcome.csv.is_empty() && is_told,
        "{line} {value}: {}",
        outcome.notes
    );
}

const LIFE: &str = "life wear.json in.csv --place health --limit wear>10";

#[test]
fn a_flag_says_what_it_takes() {
    let (folder, within) = (folder(), format!("{LIFE} --within"));
    for line in [
        "simulate line.json --rows",
        "simulate line.json --rows 1 --seed",
        "estimate line.json log.csv --forecast",
        "estimate line.json log.csv --particles",
        "estimate line.json log.csv --incidents i.csv --surprise",
        "backtest log.csv --observe sensor3 --train",
        "analyze line.json --rows",
        "analyze plant.json --limit",
        "run plant.json --steps",
        "run plant.json --horizon",
        "run plant.json --runs",
        "run plant.json --first-run",
        &within,
    ] {
        for value in ["-1", "NaN", "inf"] {
            assert_refused(&folder, line, value, "expected a");
        }
    }
}

#[test]
fn too_much_is_refused_with_the_limit() {
    let (within, paths) = (format!("{LIFE} --within"), format!("{LIFE} --particles"));
    let folder = folder();
    for (line, value, limit) in [
        (
            "simulate line.json --rows",
            "1e30",
            "to 18446744073709551615",
        ),
        (
            "estimate line.json log.csv --forecast",
            "1e12",
            "to 4294967295",
        ),
        (
            "estimate line.json log.csv --method particle --particles",
            "1e15",
            "from 1 to",
        ),
        (
            "estimate line.json log.csv --method particle --particles",
            "0",
            "from 1 to",
        ),
        ("analyze line.json --rows", "1e12", "to 1e11"),
        ("analyze line.json --rows", "1e10", "at most 1e11"),
        ("analyze plant.json --limit", "1e12", "to 3e9"),
        ("run plant.json --runs", "0", "from 1 to 1e10"),
        ("run plant.json --runs", "1e12", "from 1 to 1e10"),
        ("run wear.json --particles", "1e15", "from 2 to"),
        ("run wear.json --particles", "1e30", "1e8"),
        ("run wear.json --runs 2 --particles", "1e15", "from 2 to"),
        ("run wear.json --data in.csv --steps", "1e12", "1e7 steps"),
        ("run wear.json --data in.csv --horizon", "1e30", "1e7 steps"),
        (&within, "1e15", "10 million steps"),
        (&paths, "1e15", "from 2 to"),
    ] {
        assert_refused(&folder, line, value, limit);
    }
}

/// A net whose one transition fires after each `delay`, for ever or so many `times`. Its numerical
/// place keeps the trial runs short.
fn repeater(clock: &serde_json::Value, delay: f64, times: Option<u32>) -> Folder {
    let places = json!([
        {"name": "p", "tokens": times.unwrap_or(1)},
        {"name": "x", "density": {"normal": {"mean": 0, "sd": 1}}}
    ]);
    let outputs = times.map_or(json!({"p": 1}), |_| json!({}));
    let transitions =
        json!([{"name": "t", "inputs": {"p": 1}, "outputs": outputs, "delay": delay}]);
    let net =
        json!({"clock": clock, "variables": ["v"], "places": places, "transitions": transitions});
    let model = json!({"format": 1, "plausible_net": net});
    Folder::with(&[("net.json", &model.to_string())])
}

#[test]
fn a_study_is_refused_by_the_steps_that_it_would_take() {
    let continuous = json!("continuous");
    for clock in [&continuous, &json!({"step": 1})] {
        let endless = repeater(clock, 1.0, None);
        for (line, value, steps) in [
            ("run net.json --runs 2 --steps", "1e12", "1.0e12 steps"),
            ("run net.json --runs 2 --horizon", "1e15", "1.0e15 steps"),
            ("run net.json --runs 1e6 --steps", "1e6", "1e10 for all"),
            ("run net.json --runs", "1e10", "1e10 for all"),
        ] {
            assert_refused(&endless, line, value, steps);
        }
        // A far end is no fault if runs end by themselves.
        let outcome = repeater(clock, 1.0, Some(500)).run("run net.json --runs 2 --horizon 1e30");
        assert!(outcome.csv.contains("firings: 1000\n"), "{}", outcome.notes);
    }
    // Nor is one that is far only because the unit of time is small.
    let outcome = repeater(&continuous, 1e12, None).run("run net.json --runs 2 --horizon 1e15");
    assert!(outcome.csv.contains("firings: 2000\n"), "{}", outcome.notes);
}

#[test]
fn idle_steps_do_not_count_against_a_study() {
    let rare = json!({"name": "t", "inputs": {"p": 1}, "outputs": {"p": 1}, "delay": 1e9});
    let net = json!({"places": [{"name": "p", "tokens": 1}], "transitions": [rare]});
    let model = json!({"format": 1, "plausible_net": net}).to_string();
    let run = |horizon| {
        Folder::with(&[("net.json", &model)])
            .run(&format!("run net.json --runs 2 --horizon {horizon}"))
    };
    assert!(run(1.005e11).csv.contains("firings: 200\n"));
    run(1e30).assert_refused("--horizon");
}

#[test]
fn a_long_table_begins_at_once() {
    let folder = folder();
    for line in [
        "simulate line.json --rows 1e15",
        "estimate line.json log.csv --forecast 4e9",
        "run plant.json --steps 1e15",
        "run plant.json --horizon 1e30 --plot run.svg",
    ] {
        let mut command = folder.command(line.split(' '));
        let mut tool = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut table = tool.stdout.take().unwrap();
        table.read_exact(&mut vec![0; 100_000]).unwrap();
        drop(table);
        // A plot is finished whether or not the table is read.
        let goes_on = line.contains("--plot") && tool.kill().is_ok();
        assert!(tool.wait().unwrap().success() || goes_on, "{line}");
    }
}

#[test]
fn whole_numbers_are_read_exactly() {
    let folder = folder();
    let trace = |run: u64| {
        folder
            .run(&format!("run plant.json --steps 3 --first-run {run}"))
            .csv
    };
    assert_ne!(trace(1 << 53), trace((1 << 53) + 1));
}

#[test]
fn vast_tokens_are_worked_with_or_refused_with_the_limit() {
    for (tokens, refusal) in [(4e9, "limit"), (1e12, "tokens")] {
        let place = json!({"from": "a", "to": "a", "tokens": tokens, "delay": 1});
        let graph = json!({"events": ["a"], "initial": {"a": 0}, "places": [place]});
        let drain = json!({"name": "t", "inputs": {"p": 1}, "delay": 1, "servers": "infinite"});
        let net = json!({"places": [{"name": "p", "tokens": tokens}], "transitions": [drain]});
        let [graph, net] = [
            json!({"format": 1, "event_graph": graph}),
            json!({"format": 1, "plausible_net": net}),
        ];
        let folder = Folder::with(&[
            ("graph.json", &graph.to_string()),
            ("net.json", &net.to_string()),
            ("log.csv", "a\n1\n"),
        ]);
        folder
            .run("simulate graph.json --rows 1")
            .assert_refused(refusal);
        for method in ["moment", "particle", "enclosure", "expectation"] {
            let line = format!("estimate graph.json log.csv --method {method}");
            folder.run(&line).assert_refused(refusal);
        }
        folder
            .run("run net.json")
            .assert_refused("more than 1000000");
        for line in [
            "draw net.json",
            "export net.json",
            "analyze net.json --limit 9",
        ] {
            assert_eq!(folder.run(line).status, Some(0), "{line}");
        }
    }
}
