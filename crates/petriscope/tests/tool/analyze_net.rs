use serde_json::{Value, json};

use crate::harness::{Folder, Outcome, example};

fn analyze(net: &Value, flags: &str) -> Outcome {
    let file = json!({"format": 1, "plausible_net": net}).to_string();
    Folder::with(&[("net.json", &file)]).run(&format!("analyze net.json {flags}"))
}

fn report(net: &Value, flags: &str) -> Value {
    let outcome = analyze(net, &format!("--json {flags}"));
    serde_json::from_str(&outcome.csv).unwrap_or_else(|_| panic!("{}", outcome.notes))
}

#[test]
fn immediate_transitions_go_first_unless_untimed() {
    let net = json!({
        "clock": "continuous",
        "places": [{"name": "a", "tokens": 1}, {"name": "b"}, {"name": "c"}],
        "transitions": [
            {"name": "slow", "inputs": {"a": 1}, "outputs": {"b": 1}, "delay": 1},
            {"name": "quick", "inputs": {"a": 1}, "outputs": {"c": 2}}
        ]
    });
    let timed = report(&net, "");
    assert_eq!(
        [&timed["states"], &timed["edges"], &timed["deadlocks"]],
        [2, 1, 1]
    );
    assert_eq!(
        timed["deadlock"],
        json!({"way": ["quick"], "marking": {"c": 2}})
    );
    assert_eq!(
        (&timed["never_fire"], &timed["exact"]),
        (&json!(["slow"]), &json!(true))
    );
    assert_eq!(report(&net, "--untimed")["states"], 3);
    let text = analyze(&net, "").csv;
    assert!(
        text.contains("Way to one  quick\nIt leaves   c = 2\n"),
        "{text}"
    );
    assert!(
        text.contains("`quick` has an arc whose weight is not 1"),
        "{text}"
    );
}

#[test]
fn a_search_that_stops_gives_no_count() {
    let net =
        json!({"places": [{"name": "p"}], "transitions": [{"name": "t", "outputs": {"p": 1}}]});
    let stopped = report(&net, "--limit 1e3");
    for key in ["states", "edges", "deadlocks", "bounds", "never_fire"] {
        assert_eq!(stopped.get(key), Some(&Value::Null), "{key}");
    }
    assert_eq!([&stopped["complete"], &stopped["exact"]], [false; 2]);
    assert_eq!(stopped["at_least"]["states"], 1001);
    let outcome = analyze(&net, "--limit 1e3");
    assert!(outcome.csv.contains("Markings    more than 1000\n"));
    assert!(outcome.notes.contains("limit of 1000 markings"));
}

#[test]
fn an_event_graph_has_a_cycle_time_that_heeds_its_servers() {
    for (servers, cycle_time, circuit) in [(json!(1), 5.0, 1), (json!("infinite"), 3.5, 2)] {
        let net = json!({
            "clock": "continuous",
            "places": [{"name": "a", "tokens": 2}, {"name": "b"}],
            "transitions": [
                {"name": "go", "inputs": {"a": 1}, "outputs": {"b": 1}, "servers": servers,
                 "delay": {"uniform": {"min": 4, "max": 6}}},
                {"name": "back", "inputs": {"b": 1}, "outputs": {"a": 1}, "delay": 2}
            ]
        });
        let report = report(&net, "");
        assert_eq!(report["cycle_time"], cycle_time);
        assert_eq!(
            report["critical_circuit"].as_array().unwrap().len(),
            circuit
        );
    }
}

#[test]
fn an_over_approximation_says_so() {
    let outcome = Folder::with(&[("n.json", example("expert-system"))]).run("analyze n.json");
    assert!(outcome.csv.contains("over-approximation"));
    assert!(outcome.csv.contains("may never hold: `t1`, `t3`, `t4`."));
}
