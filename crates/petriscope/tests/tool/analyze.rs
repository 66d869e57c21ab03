use serde_json::{Value, json};

use crate::harness::{Folder, example, graph_file};

fn analyze(model: &str, flags: &str) -> String {
    let outcome = Folder::with(&[("m.json", model)]).run(&format!("analyze m.json {flags}"));
    assert_eq!((outcome.status, outcome.notes.as_str()), (Some(0), ""));
    outcome.csv
}

fn report(model: &str, flags: &str) -> Value {
    serde_json::from_str(&analyze(model, &format!("--json {flags}"))).unwrap()
}

fn cell() -> String {
    graph_file(&[
        ("load", "weld", 0, 5.0),
        ("weld", "load", 2, 3.0),
        ("weld", "weld", 1, 2.5),
        ("weld", "pack", 0, 1.0),
    ])
}

#[test]
fn the_text_leads_with_the_answer() {
    let expected = "\
Cycle time  4 per row
Throughput  0.25 rows per unit of time
Bottleneck  load → weld → load (delay 8, tokens 2)

Slack is how much one delay can grow before the cycle time does.

    slack  delay  tokens  place
        0      5       0  load → weld
        0      3       2  weld → load
      1.5    2.5       1  weld → weld
unbounded      1       0  weld → pack
";
    assert_eq!(analyze(&cell(), ""), expected);
    assert!(!analyze(&cell(), "--no-slack").contains("lack"));
}

#[test]
fn random_delays_count_at_their_means() {
    // x1 → x2 → x3 → x1 takes 1.5 + 9 + 5.5 and holds one token.
    let report = report(example("three-events"), "");
    assert_eq!(report["cycle_time"], 16.0);
    assert_eq!(report["throughput"], 0.0625);
    assert_eq!(report["critical_circuit"], json!(["x1", "x2", "x3"]));
    assert_eq!(report["critical_places"], json!([0, 2, 4]));
    let shortcut = json!({"from": "x1", "to": "x3", "tokens": 0, "delay": 8.0, "slack": 2.5});
    assert_eq!(report["places"][1], shortcut);
    assert_eq!(
        report["events"][3],
        json!({"name": "z", "cycle_time": 16.0})
    );
}

#[test]
fn an_unbounded_slack_is_null_and_a_skipped_one_is_absent() {
    assert_eq!(
        report(&cell(), "")["places"][3].get("slack"),
        Some(&Value::Null)
    );
    assert_eq!(
        report(&cell(), "--no-slack")["places"][3].get("slack"),
        None
    );
}

#[test]
fn equal_headways_are_reported_as_a_tie() {
    assert!(analyze(example("rail-line"), "").contains("Other circuits are as slow"));
    assert_eq!(report(example("rail-line"), "")["tied"], true);
}

#[test]
fn an_acyclic_graph_has_no_cycle_time() {
    let model = graph_file(&[("a", "b", 1, 2.0)]);
    assert!(analyze(&model, "").starts_with("The graph has no circuit"));
    let report = report(&model, "");
    assert_eq!(report.get("cycle_time"), Some(&Value::Null));
    assert_eq!(report.get("throughput"), Some(&Value::Null));
    assert_eq!(report["critical_circuit"], json!([]));
}

#[test]
fn a_long_circuit_is_cut_short_only_in_the_text() {
    let ring: Vec<_> = (0..200).map(|at| (at, (at + 1) % 200, 1, 1.0)).collect();
    let text = analyze(&graph_file(&ring), "");
    assert!(text.contains("49 → (150 more) → 0") && text.contains("(190 more with this slack)"));
    assert_eq!(
        report(&graph_file(&ring), "")["critical_circuit"][199],
        "199"
    );
}

#[test]
fn dead_graphs_are_refused() {
    let dead = graph_file(&[("a", "b", 0, 1.0), ("b", "a", 0, 1.0)]);
    let folder = Folder::with(&[("dead.json", &dead)]);
    for command in ["analyze", "draw"] {
        folder
            .run(&format!("{command} dead.json"))
            .assert_refused("a → b → a holds no token");
    }
}

#[test]
fn a_long_bottleneck_leaves_room_for_the_next_tightest_places() {
    let mut places: Vec<_> = (0..200).map(|at| (at, (at + 1) % 200, 1, 9.0)).collect();
    places.push((7, 7, 1, 8.5));
    assert!(analyze(&graph_file(&places), "").ends_with("0.5    8.5       1  7 → 7\n"));
}

#[test]
fn the_users_numbers_are_not_rounded() {
    for delay in [86_400.25, 1_000_000.5, 0.123_456_789_012_345_6] {
        let text = analyze(&graph_file(&[("a", "a", 1, delay)]), "");
        assert!(text.contains(&format!("{delay}       1  a → a")), "{text}");
    }
    let text = analyze(&graph_file(&[("a", "a", 1, 86_400.25)]), "");
    assert!(text.starts_with("Cycle time  86400.25 per row\n"));
}

#[test]
fn rounding_neither_hides_nor_makes_a_tie() {
    for (delay, tied) in [(0.1, true), (0.099_999_999, false)] {
        let places = [
            ("a", "b", 0, 1000.1),
            ("b", "a", 1, -1000.0),
            ("c", "c", 1, delay),
        ];
        let report = report(&graph_file(&places), "");
        assert_eq!(report["tied"], tied);
        assert_eq!(report["places"][2]["slack"] == 0.0, tied);
    }
}

#[test]
fn the_wording_fits_the_graph() {
    assert!(analyze(example("three-events"), "").contains("16 per row, at mean delays"));
    let instant = analyze(&graph_file(&[("a", "a", 1, 0.0)]), "");
    assert!(instant.contains("Throughput  unbounded, since no circuit takes time\n"));
    for (name, cause) in [(" ", "cannot be blank"), ("a\tb", r"character '\t'")] {
        let folder = Folder::with(&[("m.json", &graph_file(&[(name, name, 1, 1.0)]))]);
        folder.run("analyze m.json").assert_refused(cause);
    }
}

#[test]
fn a_delay_with_no_mean_is_refused_by_its_place() {
    let with = |delay: &str| graph_file(&[("a", "b", 1, 7.5)]).replace("7.5", delay);
    let cauchy = r#"{"student_t": {"dof": 1, "location": 5}}"#;
    let mixed = format!(r#"{{"mixture": [{{"density": 4}}, {{"density": {cauchy}}}]}}"#);
    for delay in [cauchy, &mixed] {
        let outcome = Folder::with(&[("m.json", &with(delay))]).run("analyze m.json");
        outcome.assert_refused("m.json: the delay from `a` to `b` has no mean");
    }
}

#[test]
fn random_delays_give_an_expected_cycle_time_above_that_of_their_means() {
    let work = r#"{"from": "a", "to": "a", "tokens": 1, "delay": {"exponential": {"mean": 2}}}"#;
    let model = format!(
        r#"{{"format": 1, "event_graph": {{"events": ["a"], "places": [{work}, {work}]}}}}"#
    );
    let folder = Folder::with(&[("fork.json", &model)]);
    let report: serde_json::Value =
        serde_json::from_str(&folder.run("analyze fork.json --json").csv).unwrap();
    let [mean, lower, upper] =
        ["mean", "lower", "upper"].map(|key| report["expected_cycle_time"][key].as_f64().unwrap());
    // The later of the two takes 3 on average, with a standard error of 0.005 over 200,000 rows.
    assert!((mean - 3.0).abs() < 0.02 && lower < mean && mean < upper && upper - lower < 0.04);
    assert_eq!(report["cycle_time"], 2.0);
    assert!(
        folder
            .run("analyze fork.json")
            .csv
            .contains("under random delays")
    );
    assert!(
        folder
            .run("analyze fork.json --rows 10")
            .notes
            .contains("needs --rows 3000")
    );
}
