//! `petriscope run`, and the `plausible_net` form of a model file.

use petriscope::Model;

use crate::harness::{Folder, Outcome, example};

impl Outcome {
    fn assert_near(&self, name: &str, expected: &[f64], tolerance: f64) {
        let values = self.numbers(name);
        assert_eq!(values.len(), expected.len());
        let near = values
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < tolerance);
        assert!(near, "{name}: {values:?}");
    }

    fn last_step(&self) -> String {
        self.column("step").pop().unwrap()
    }
}

fn run(model: &str, args: &[&str]) -> Outcome {
    let folder = Folder::with(&[("net.json", model)]);
    Outcome::of(folder.command(["run", "net.json"].iter().chain(args).copied()))
}

fn model(keys: &str) -> String {
    format!(r#"{{"format": 1, "plausible_net": {{{keys}}}}}"#)
}

/// A net that fires at every step of 0.1.
fn ticker() -> String {
    model(
        r#""clock": {"step": 0.1}, "places": [{"name": "n"}],
             "transitions": [{"name": "tick", "outputs": {"n": 1}}]"#,
    )
}

#[test]
fn example_3_has_its_exact_moments() {
    let outcome = run(example("one-transition"), &["--steps", "3"]);
    assert!(
        outcome
            .csv
            .starts_with("step,time,fired,s1,s2,p1.x.mean,p1.x.variance,p2.x.mean,")
    );
    assert_eq!(outcome.column("fired"), ["t1", "t1", "t1", ""]);
    assert_eq!(outcome.column("s1"), ["3", "2", "1", "0"]);
    outcome.assert_near("p1.x.mean", &[20.0, 22.5, 70.0 / 3.0, 23.75], 1e-6);
    outcome.assert_near(
        "p3.x.mean",
        &[10.0, 16.221_278_29, 19.591_722_36, 21.452_957_97],
        1e-6,
    );
    outcome.assert_near(
        "p3.x.variance",
        &[5.0, 42.524_457_94, 33.695_878_87, 21.114_552_83],
        1e-6,
    );
}

#[test]
fn the_expert_system_fires_as_in_table_4_and_stops_when_it_has_failed() {
    // With this many, the variance at step 14 is some four standard errors short of the threshold.
    let outcome = run(example("expert-system"), &["--particles", "1e6"]);
    let mut fired = [""; 17];
    (fired[9], fired[10], fired[15]) = ("t1", "t2", "t3");
    assert_eq!(outcome.column("fired"), fired);
    assert_eq!(
        outcome
            .column("p3.x.mean")
            .iter()
            .position(|mean| !mean.is_empty()),
        Some(10)
    );
    assert!(outcome.notes.contains("step 16"), "{}", outcome.notes);
}

#[test]
fn the_order_of_keys_and_the_spelling_of_whole_numbers_change_nothing() {
    let plain = example("expert-system");
    let sorted = plain.replace(r#""tokens": 1"#, r#""tokens": 1.0"#);
    let (first, second) = (
        r#""theta": {"normal": {"mean": 0.005, "sd": 0.0025}}"#,
        r#""w": {"normal": {"mean": 0, "sd": 1}}"#,
    );
    let swapped = sorted.replace(&format!("{first}, {second}"), &format!("{second}, {first}"));
    assert_ne!(swapped, sorted);
    assert_eq!(run(&swapped, &[]).csv, run(plain, &[]).csv);
}

#[test]
fn the_seed_alone_decides_the_result() {
    let csv = |args: &[&str]| run(example("expert-system"), args).csv;
    assert_eq!(csv(&[]), csv(&[]));
    assert_ne!(csv(&[]), csv(&["--seed", "1"]));
    let never = "probability(p2, sin(x) > 0) > 1";
    assert_eq!(
        csv(&["--steps", "5"]),
        csv(&["--steps", "5", "--until", never])
    );
}

#[test]
fn the_last_line_says_what_fires_from_it_too() {
    let outcome = run(&ticker(), &["--horizon", "0.3"]);
    let lines = "step,time,fired,n\n0,0,tick,0\n1,0.1,tick,1\n2,0.2,tick,2\n3,0.3,tick,3\n";
    assert_eq!(outcome.csv, lines);
}

#[test]
fn a_run_always_ends_and_says_if_it_was_cut_short() {
    for (args, last, note) in [
        (&["--steps", "0"][..], "0", ""),
        (&["--until", "tokens(n) == 7"], "7", ""),
        (&["--until", "tokens(n) == 7", "--steps", "7"], "7", ""),
        (
            &["--until", "tokens(n) == 7", "--steps", "6"],
            "6",
            "--until had not held",
        ),
        (&["--until", "-k > 0"], "10000", "--until had not held"),
        (&[], "1000", "could still fire"),
    ] {
        let outcome = run(&ticker(), args);
        assert_eq!(
            (outcome.status, outcome.last_step()),
            (Some(0), last.into())
        );
        assert!(outcome.notes.contains(note), "{}", outcome.notes);
        assert_eq!(outcome.notes.is_empty(), note.is_empty());
    }
}

#[test]
fn bad_arguments_are_refused_before_any_output() {
    for (args, status, words) in [
        (&["--particles", "0"][..], 1, "--particles"),
        (&["--particles", "1e15"], 1, "--particles"),
        (&["--particles", "2.5"], 2, "--particles"),
        (&["--horizon", "-1"], 2, "zero or more"),
        (&["--horizon", "inf"], 2, "zero or more"),
        (
            &["--steps", "1", "--horizon", "1"],
            2,
            "cannot be used with",
        ),
        (
            &["--until", "tokens(s9) > 0"],
            1,
            "--until: column 8: unknown symbolic place `s9`",
        ),
    ] {
        let outcome = run(example("expert-system"), args);
        assert_eq!((outcome.status, &*outcome.csv), (Some(status), ""));
        assert!(outcome.notes.contains(words), "{}", outcome.notes);
    }
    assert!(
        run(example("three-events"), &[])
            .notes
            .contains("not a net")
    );
}

#[test]
fn a_failed_run_keeps_its_lines_and_names_the_place_and_the_step() {
    let net = model(
        r#""variables": ["x"], "dynamics": {"fall": {"next": {"x": "x + sqrt(1 - k)"}}},
                       "places": [{"name": "p", "density": 0, "dynamics": "fall"}]"#,
    );
    let outcome = run(&net, &["--steps", "5"]);
    assert_eq!((outcome.status, outcome.last_step()), (Some(1), "2".into()));
    assert!(
        outcome.notes.contains("step 2: the dynamics of place `p`"),
        "{}",
        outcome.notes
    );
}

#[test]
fn a_moment_that_overflows_is_an_error_and_not_a_blank() {
    let net = model(
        r#""variables": ["x"], "dynamics": {"grow": {"next": {"x": "x * 1e100"}}},
        "places": [{"name": "p", "density": {"normal": {"mean": 0, "sd": 1}}, "dynamics": "grow"}]"#,
    );
    let outcome = run(&net, &["--steps", "5"]);
    assert_eq!((outcome.status, outcome.last_step()), (Some(1), "1".into()));
    assert!(
        outcome.notes.contains("step 2: place `p`"),
        "{}",
        outcome.notes
    );
}

#[test]
fn names_stay_text_and_stay_apart() {
    let net = model(
        r#""places": [{"name": "=1+1"}, {"name": "time"}],
                       "transitions": [{"name": "a b"}, {"name": "c,d"}]"#,
    );
    let outcome = run(&net, &["--until", "tokens('=1+1') == 0"]);
    assert!(
        outcome
            .csv
            .starts_with("step,time,fired,'=1+1,tokens(time)\n")
    );
    assert_eq!(outcome.column("fired"), [r#""a b" c,d"#]);
}

#[test]
fn delays_priorities_weights_and_inhibitors_are_read() {
    let net = model(
        r#""places": [{"name": "s", "tokens": 1}], "transitions": [
        {"name": "light", "inputs": {"s": 1}, "delay": 1, "priority": 1},
        {"name": "heavy", "inputs": {"s": 1}, "delay": 1, "priority": 1, "weight": 1e12},
        {"name": "low", "inputs": {"s": 1}, "delay": 1, "weight": 1e24, "servers": 1},
        {"name": "then", "inhibitors": {"s": 1}}]"#,
    );
    assert_eq!(
        run(&net, &["--steps", "2"]).column("fired"),
        ["", "heavy", "then"]
    );
}

#[test]
fn every_form_of_density_is_read() {
    let net = model(
        r#""variables": ["x", "y"],
        "domain": {"y": {"min": -50, "max": 70}, "x": {"min": -60, "max": 60}},
        "places": [
          {"name": "flat", "density": "homogeneous"},
          {"name": "joint", "density": {"multivariate_normal": {"mean": [1, 2], "covariance": [[4, 1], [1, 9]]}}},
          {"name": "mixed", "density": {"mixture": [
            {"density": {"independent": [0, {"uniform": {"min": 0, "max": 2}}]}},
            {"density": {"independent": [4, {"exponential": {"mean": 1}}]}, "weight": 3}]}},
          {"name": "left", "density": {"independent": [{"normal": {"mean": 0, "sd": 1}}, 0]}},
          {"name": "right", "density": {"independent": [{"normal": {"mean": 0, "sd": 1}}, 0]}}],
        "transitions": [
          {"name": "a", "inputs": {"left": 1}, "density": {"box": {"x": {"max": 0}}}},
          {"name": "b", "inputs": {"right": 1}, "density": {"region": "x > y"}}]"#,
    );
    let outcome = run(&net, &["--steps", "1"]);
    for (column, value) in [
        ("flat.y.mean", 10.0),
        ("flat.x.variance", 1200.0),
        ("joint.y.mean", 2.0),
        ("joint.y.variance", 9.0),
        ("mixed.x.mean", 3.0),
    ] {
        outcome.assert_near(column, &[value; 2], 1e-9);
    }
    // Five standard errors of the mean of a half-normal, on half of the 10,000 particles.
    let (half, tolerance) = (
        std::f64::consts::FRAC_2_PI.sqrt(),
        5.0 * 0.603 / 5000_f64.sqrt(),
    );
    outcome.assert_near("left.x.mean", &[0.0, -half], tolerance);
    outcome.assert_near("right.x.mean", &[0.0, half], tolerance);
}

fn assert_fault(keys: &str, path: &str, words: &str) {
    let message = Model::read(model(keys).as_bytes()).unwrap_err().to_string();
    assert!(
        message.starts_with(&format!("plausible_net.{path}: ")),
        "{message}"
    );
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_broken_transition_gets_its_path_and_cause() {
    for (keys, path, words) in [
        (r#""inputs": {"q": 1}"#, "inputs.q", "unknown place `q`"),
        (r#""inputs": {"s": 1, "s": 2}"#, "inputs", "given twice"),
        (r#""outputs": {"s": 0.5}"#, "outputs.s", "whole number"),
        (
            r#""inhibitors": {"p": 1}"#,
            "inhibitors.p",
            "symbolic place",
        ),
        (r#""guard": "mean(p) <""#, "guard", "column 10"),
        (r#""gaurd": """#, "gaurd", "unknown field"),
        (r#""delay": -1"#, "delay", "zero or more"),
        (r#""weight": 0"#, "weight", "positive"),
        (r#""servers": 0"#, "servers", "1 or more"),
        (r#""memory": "old""#, "memory", "`age`"),
        (r#""tests": {"nowhere": 1}"#, "tests.nowhere", "unknown"),
        (r#""resets": ["nowhere"]"#, "resets", "`nowhere`"),
        (r#""servers": "many""#, "servers", "infinite"),
        (
            r#""density": {"reading": {"column": "y"}}"#,
            "density.reading",
            "missing field `of`",
        ),
        (
            r#""density": {"region": "k > 0"}"#,
            "density.region",
            "unknown name `k`",
        ),
    ] {
        let keys = format!(
            r#""variables": ["x"], "places": [{{"name": "s"}}, {{"name": "p", "density": "empty"}}],
               "transitions": [{{"name": "a"}}, {{"name": "b", {keys}}}]"#
        );
        assert_fault(&keys, &format!("transitions[1].{path}"), words);
    }
}

#[test]
fn a_broken_place_gets_its_path_and_cause() {
    for (keys, path, words) in [
        (r#""tokens": -1"#, "tokens", "-1"),
        (r#""tokens": 1, "density": 0"#, "tokens", "not both"),
        (r#""dynamics": "d""#, "dynamics", "numerical place"),
        (
            r#""density": 0, "dynamics": "d""#,
            "dynamics",
            "unknown dynamics",
        ),
        (r#""density": "flat""#, "density", "homogeneous"),
        (
            r#""density": {"mixture": [{"density": "homogeneous"}]}"#,
            "density.mixture[0].density",
            "finite mass",
        ),
        (r#""density": {}"#, "density", "a density"),
        (r#""density": {"gaussian": {}}"#, "density", "`mixture`"),
        (
            r#""density": {"region": "x > 0", "box": {}}"#,
            "density",
            "one density",
        ),
        (
            r#""density": {"normal": {"mean": "0"}}"#,
            "density.normal.mean",
            "invalid type",
        ),
        (
            r#""density": {"independent": [0, 1]}"#,
            "density",
            "dimension 2",
        ),
        (
            r#""density": {"box": {"y": {}}}"#,
            "density.box.y",
            "variable",
        ),
        (
            r#""density": {"mixture": []}"#,
            "density.mixture",
            "at least one",
        ),
        (
            r#""density": {"mixture": [{"density": 0, "weight": 0}]}"#,
            "density.mixture[0].weight",
            "positive",
        ),
        (
            r#""density": {"multivariate_normal": {"mean": [0], "covariance": [[1, 0]]}}"#,
            "density.multivariate_normal.covariance",
            "1 by 1",
        ),
    ] {
        let keys =
            format!(r#""variables": ["x"], "places": [{{"name": "s"}}, {{"name": "p", {keys}}}]"#);
        assert_fault(&keys, &format!("places[1].{path}"), words);
    }
}

#[test]
fn a_broken_net_gets_its_path_and_cause() {
    let twins =
        r#""places": [{"name": "p", "density": "empty"}, {"name": "p"}], "variables": ["x"]"#;
    assert_fault(twins, "places[1].name", "given twice");
    for (keys, path, words) in [
        (r#""variables": ["x", "t"]"#, "variables[1]", "clock"),
        (r#""clock": "steady""#, "clock", "continuous"),
        (r#""clock": 1"#, "clock", "such as"),
        (r#""clock": {"step": 1, "start": 2}"#, "clock", "such as"),
        (r#""clock": {"step": 1, "step": 2}"#, "clock", "such as"),
        (r#""clock": {"step": 0}"#, "clock.step", "positive"),
        (
            r#""variables": ["x"], "domain": {"x": {"min": 0}}"#,
            "domain",
            "finite",
        ),
        (
            r#""dynamics": {"d": {"next": {"x": "0"}}}"#,
            "dynamics.d.next.x",
            "unknown variable",
        ),
        (
            r#""dynamics": {"d": {"draws": {"k": 0}, "next": {}}}"#,
            "dynamics.d.draws.k",
            "clock",
        ),
    ] {
        assert_fault(&format!(r#""places": [], {keys}"#), path, words);
    }
}

#[test]
fn a_place_holds_any_law() {
    for (law, mean) in [
        (r#"{"pert": {"min": 2, "mode": 3, "max": 10}}"#, 4.0),
        (r#"{"beta": {"alpha": 1, "beta": 3}}"#, 0.25),
        (r#"{"student_t": {"dof": 5, "location": 3}}"#, 3.0),
        (
            r#"{"truncated_normal": {"mean": 2, "sd": 1, "min": 0, "max": 4}}"#,
            2.0,
        ),
        (
            r#"{"empirical": {"values": [1, 5], "weights": [3, 1]}}"#,
            2.0,
        ),
        (
            r#"{"quantiles": [{"p": 0.1, "value": 2}, {"p": 0.9, "value": 8}]}"#,
            5.0,
        ),
    ] {
        let net = model(&format!(
            r#""variables": ["x"],
               "places": [{{"name": "s", "tokens": 1}}, {{"name": "p", "density": {law}}},
                          {{"name": "q", "density": "empty"}}],
               "transitions": [{{"name": "t", "inputs": {{"s": 1, "p": 1}}, "outputs": {{"q": 1}}}}]"#
        ));
        let outcome = run(&net, &["--steps", "1"]);
        assert_eq!(outcome.column("fired"), ["t", ""]);
        let moved: f64 = outcome.column("q.x.mean")[1].parse().unwrap();
        assert!((moved - mean).abs() < 1e-6, "{law}: {moved}");
    }
}
