//! `petriscope estimate`.

use rand::{RngExt, SeedableRng};

use crate::harness::{Folder, example};

#[test]
fn the_papers_example_is_estimated_within_its_targets() {
    const ROWS: usize = 4000;
    let rng = &mut rand_pcg::Pcg64Dxsm::seed_from_u64(0);
    let mut draw = || rng.random_range(2.0..40.0);
    let inputs: Vec<_> = (0..ROWS)
        .map(|_| format!("{},{}\n", draw(), draw()))
        .collect();
    let model = ("model.json", example("three-events"));
    let truth = Folder::with(&[model, ("u.csv", &format!("u1,u2\n{}", inputs.concat()))])
        .run("simulate model.json --rows 4000 --inputs u.csv");
    let rows = truth
        .column("z")
        .into_iter()
        .zip(inputs)
        .map(|(z, inputs)| z + "," + &inputs);
    let folder = Folder::with(&[
        model,
        ("log.csv", &format!("z,u1,u2\n{}", rows.collect::<String>())),
    ]);

    // Each limit is over three standard errors of one run above the method's mean RMSE.
    for (method, limits) in [
        ("--method expectation --online", [2.2, 0.60, 1.32]),
        ("", [1.19, 0.58, 1.32]),
    ] {
        let estimates = folder
            .run(&format!("estimate model.json log.csv {method}"))
            .numbers("estimate");
        assert_eq!(estimates.len(), 4 * ROWS);
        for (state, limit) in limits.into_iter().enumerate() {
            let pairs = estimates[state..]
                .iter()
                .step_by(4)
                .zip(truth.numbers(&format!("x{}", state + 1)));
            let squares: f64 = pairs.map(|(found, truth)| (found - truth).powi(2)).sum();
            assert!(
                (squares / ROWS as f64).sqrt() <= limit,
                "{method}: x{}",
                state + 1
            );
        }
    }
}

#[test]
fn there_is_a_line_for_each_row_and_event_with_every_method() {
    let folder = Folder::with(&[
        ("line.json", example("flow-line")),
        ("log.csv", example("flow-line-log")),
    ]);
    for method in [
        "moment",
        "particle --particles 500",
        "enclosure",
        "expectation",
        "expectation-explicit",
        "expectation-bound",
    ] {
        let outcome = folder.run(&format!("estimate line.json log.csv --method {method}"));
        let lines: Vec<_> = outcome.csv.lines().collect();
        assert_eq!((lines.len(), outcome.notes.as_str()), (1 + 30 * 16, ""));
        assert_eq!(
            lines[0],
            "row,id,event,estimate,lower,upper,status,surprise"
        );
        assert!(lines[13].starts_with("1,P01,sensor3,16.49,16.49,16.49,observed,"));
        assert!(lines[62].starts_with("4,P04,sensor6,") && lines[62].ends_with(",estimated,"));
        assert_eq!(
            lines[62].ends_with(",,,estimated,"),
            method.starts_with("expectation")
        );
        assert!(
            outcome
                .numbers("estimate")
                .iter()
                .all(|time| time.is_finite())
        );
    }
}

#[test]
fn what_the_table_cannot_show_is_noted() {
    let model = r#"{"format": 1, "event_graph": {"events": ["a", "y", "z", "idle"], "inputs": ["u"], "places": [
        {"from": "u", "to": "a", "delay": 1}, {"from": "a", "to": "y", "delay": 1}, {"from": "a", "to": "z", "delay": 1}]}}"#;
    let folder = Folder::with(&[
        ("model.json", model),
        ("log.csv", "y,z,zz\n5,5,0\n10,11,0\n"),
    ]);
    let outcome = folder.run("estimate model.json log.csv --method expectation");
    assert_eq!(outcome.status, Some(0));
    for note in [
        "columns `zz`",
        "inputs `u` have no column",
        "estimates of `idle` are blank",
        "at most 5.000e-1 (line 3)",
    ] {
        assert!(outcome.notes.contains(note), "{}", outcome.notes);
    }
}

#[test]
fn a_misspelt_first_column_and_an_impossible_stamp_are_noted() {
    let log = "exitt,A,H\n0,0,420\n0,1000,900\n";
    let folder = Folder::with(&[("line.json", example("rail-line")), ("log.csv", log)]);
    let notes = folder.run("estimate line.json log.csv").notes;
    assert!(
        notes.contains("`exitt` is taken as the id; did you mean `exit`?"),
        "{notes}"
    );
    assert!(
        notes.contains("1 of the stamps") && notes.contains("`H` on line 3"),
        "{notes}"
    );
}

#[test]
fn a_breakdown_and_a_log_that_is_resumed_twice_are_noted() {
    let model = r#"{"format": 1, "event_graph": {"events": ["b"], "inputs": ["a"],
        "places": [{"from": "a", "to": "b", "delay": {"normal": {"mean": 100, "sd": 10}}}]}}"#;
    let folder = Folder::with(&[
        ("m.json", model),
        ("first.csv", "a,b\n0,100\n1000,1130\n"),
        ("later.csv", "a,b\n2000,2100\n3000,3185\n4000,4100\n"),
    ]);
    let notes = |rest| folder.run(&format!("estimate m.json {rest}")).notes;
    assert_eq!(notes("first.csv --save state"), "");
    let [again, later] = ["first.csv --resume state", "later.csv --resume state"].map(notes);
    assert!(again.contains("line 2 comes before"), "{again}");
    assert!(!later.contains("comes before"), "{later}");
    assert!(later.contains("explain, such as `b` on line 3"), "{later}");
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let files = [
        ("line.json", example("rail-line")),
        ("net.json", example("one-transition")),
        ("log.csv", "A,exit\n0,400\n1e200,x\n"),
        ("far.csv", "A\n1e200\n"),
    ];
    let folder = Folder::with(&files);
    folder
        .run("estimate line.json log.csv")
        .assert_refused("log.csv: line 3, column 2: under `exit`, `x` is not a time");
    folder
        .run("estimate line.json far.csv")
        .assert_refused("far.csv: line 2: the time of `A` is 1e200");
    folder
        .run("estimate line.json absent.csv")
        .assert_refused("absent.csv: ");
    folder
        .run("estimate net.json log.csv")
        .assert_refused("net.json is a net");
    assert_eq!(
        folder
            .run("estimate line.json log.csv --method guess")
            .status,
        Some(2)
    );
}

/// One machine that takes 8 to 12 for a part, and a belt of 1 to 3 behind it.
const MACHINE: &str = r#"{"format": 1, "event_graph": {"events": ["made", "seen"], "initial": {"made": 0}, "places": [
    {"from": "made", "to": "made", "tokens": 1, "delay": {"uniform": {"min": 8, "max": 12}}},
    {"from": "made", "to": "seen", "delay": {"uniform": {"min": 1, "max": 3}}}]}}"#;

#[test]
fn a_later_row_revises_an_earlier_one_unless_online() {
    let folder = Folder::with(&[("m.json", MACHINE), ("log.csv", "part,made\na,\nb,23\n")]);
    for method in ["moment", "particle", "enclosure"] {
        let first = |options: &str| {
            let outcome = folder.run(&format!(
                "estimate m.json log.csv --method {method} {options}"
            ));
            assert_eq!(outcome.column("id"), ["a", "a", "b", "b"]);
            outcome.numbers("estimate")[0]
        };
        // The standard error of the particles is 0.012 or less.
        assert!((first("--online") - 10.0).abs() < 0.05, "{method}");
        assert!((first("") - 11.5).abs() < 0.05, "{method}");
    }
}

#[test]
fn a_forecast_gives_the_risk_of_missing_a_deadline() {
    let folder = Folder::with(&[("m.json", MACHINE), ("log.csv", "made\n10\n20\n")]);
    for method in ["moment", "particle"] {
        let outcome = folder.run(&format!(
            "estimate m.json log.csv --method {method} --forecast 3 --deadline made=40"
        ));
        assert_eq!(outcome.column("row")[9], "5");
        assert_eq!(outcome.column("status")[3..5], ["estimated", "forecast"]);
        let late = outcome.column("late");
        assert!(late[0].is_empty() && late[3].is_empty());
        for (line, risk) in [(2, 0.0), (4, 0.0), (6, 0.5), (8, 1.0)] {
            // Four standard errors of 10,000 particles.
            assert!(
                (late[line].parse::<f64>().unwrap() - risk).abs() < 0.02,
                "{method}: {late:?}"
            );
        }
    }
    for (options, cause) in [
        ("--deadline done=1", "no event `done`"),
        ("--deadline made=1 --method enclosure", "needs --method"),
    ] {
        folder
            .run(&format!("estimate m.json log.csv {options}"))
            .assert_refused(cause);
    }
}

#[test]
fn the_places_go_to_a_table_of_their_own() {
    let folder = Folder::with(&[("m.json", MACHINE), ("log.csv", "made,seen\n9,11.5\n")]);
    assert_eq!(
        folder.run("estimate m.json log.csv --places p.csv").status,
        Some(0)
    );
    let table = std::fs::read_to_string(folder.path("p.csv")).unwrap();
    let lines: Vec<Vec<_>> = table
        .lines()
        .map(|line| line.split(',').collect())
        .collect();
    assert_eq!(
        lines[0],
        ["row", "id", "from", "to", "tokens", "delay", "binding"]
    );
    for (line, (to, delay)) in lines[1..].iter().zip([("made", 9.0), ("seen", 2.5)]) {
        assert_eq!((line[3], line[6]), (to, "1"));
        assert!((line[5].parse::<f64>().unwrap() - delay).abs() < 1e-9);
    }
    assert_eq!(lines.len(), 3);
    folder
        .run("estimate m.json log.csv --places p.csv -o ./p.csv")
        .assert_refused("two results");
    folder
        .run("estimate m.json log.csv --places log.csv")
        .assert_refused("is an input");
}

#[test]
fn a_resumed_run_goes_on_as_the_whole_one_does() {
    let lines: Vec<_> = example("flow-line-log").lines().collect();
    let (early, late) = (
        lines[..21].join("\n"),
        [&lines[..1], &lines[21..]].concat().join("\n"),
    );
    let folder = Folder::with(&[
        ("line.json", example("flow-line")),
        ("whole.csv", example("flow-line-log")),
        ("early.csv", &early),
        ("late.csv", &late),
    ]);
    for method in [
        "moment",
        "particle --particles 300",
        "enclosure",
        "expectation",
    ] {
        let run = |rest: &str| folder.run(&format!("estimate line.json {rest} --method {method}"));
        assert_eq!(run("early.csv --save state").status, Some(0));
        let resumed = run("late.csv --resume state --save state");
        assert_eq!(
            resumed.column("estimate"),
            run("whole.csv").column("estimate")[20 * 16..],
            "{method}"
        );
    }
    folder
        .run("estimate line.json late.csv --resume state")
        .assert_refused("state: this state was saved with another");
    folder
        .run("estimate line.json late.csv --resume early.csv")
        .assert_refused("not a saved state");
}
