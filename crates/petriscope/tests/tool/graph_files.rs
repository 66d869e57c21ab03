//! The `event_graph` form of a model file.

use petriscope::Model;
use umpl_filter::{Distribution, EventGraph};

fn read(file: &[u8]) -> Result<EventGraph<Distribution>, String> {
    match Model::read(file).map_err(|error| error.to_string())? {
        Model::Graph(graph) => Ok(graph),
        Model::Net(_) => Err("a net".into()),
    }
}

fn with_place(place: &str) -> String {
    format!(
        r#"{{"format": 1, "event_graph": {{"events": ["a", "b"], "inputs": ["u"], "initial": {{"a": 0}},
            "places": [{{"from": "a", "to": "b", "delay": 1}}, {place}]}}}}"#
    )
}

fn with_delay(delay: &str) -> String {
    with_place(&format!(r#"{{"from": "u", "to": "a", "delay": {delay}}}"#))
}

#[test]
fn every_distribution_is_read_with_its_parameters_in_place() {
    for (delay, expected) in [
        ("-2", Distribution::constant(-2.0)),
        (r#"{"constant": {"value": 2}}"#, Distribution::constant(2.0)),
        (
            r#"{"uniform": {"max": 3, "min": 2}}"#,
            Distribution::uniform(2.0, 3.0),
        ),
        (
            r#"{"triangular": {"min": 1, "mode": 2, "max": 4}}"#,
            Distribution::triangular(1.0, 2.0, 4.0),
        ),
        (
            r#"{"normal": {"mean": 2, "sd": 3}}"#,
            Distribution::normal(2.0, 3.0),
        ),
        (
            r#"{"normal": {"mean": 2, "variance": 9}}"#,
            Distribution::normal(2.0, 3.0),
        ),
        (
            r#"{"lognormal": {"median": 2, "sigma": 3}}"#,
            Distribution::lognormal(2.0, 3.0),
        ),
        (
            r#"{"gamma": {"shape": 2, "scale": 3}}"#,
            Distribution::gamma(2.0, 3.0),
        ),
        (
            r#"{"exponential": {"rate": 4}}"#,
            Distribution::exponential(4.0),
        ),
        (
            r#"{"exponential": {"mean": 4}}"#,
            Distribution::exponential(0.25),
        ),
        (
            r#"{"weibull": {"shape": 2, "scale": 3}}"#,
            Distribution::weibull(2.0, 3.0),
        ),
        (
            r#"{"truncated_normal": {"mean": 2, "sd": 3, "min": 0}}"#,
            Distribution::truncated_normal(2.0, 3.0, 0.0, f64::INFINITY),
        ),
        (
            r#"{"beta": {"alpha": 2, "beta": 3, "max": 5}}"#,
            Distribution::beta_between(2.0, 3.0, 0.0, 5.0),
        ),
        (
            r#"{"pert": {"min": 1, "mode": 2, "max": 5}}"#,
            Distribution::pert(1.0, 2.0, 5.0),
        ),
        (
            r#"{"student_t": {"dof": 4, "location": 3}}"#,
            Distribution::student_t(4.0, 3.0, 1.0),
        ),
        (
            r#"{"empirical": {"values": [1, 2], "weights": [1, 3]}}"#,
            Distribution::empirical(&[2.0, 1.0, 2.0, 2.0]),
        ),
        (
            r#"{"quantiles": [{"p": 0, "value": 2}, {"p": 1, "value": 3}]}"#,
            Distribution::uniform(2.0, 3.0),
        ),
        (
            r#"{"mixture": [{"weight": 3, "density": 1}, {"density": 2}]}"#,
            Distribution::mixture(
                [(3.0, 1.0), (1.0, 2.0)]
                    .map(|(weight, x)| (weight, Distribution::constant(x).unwrap())),
            ),
        ),
    ] {
        assert_eq!(
            read(with_delay(delay).as_bytes()).unwrap().places()[1].delay,
            expected.unwrap()
        );
    }
}

#[test]
fn a_model_is_the_same_however_it_was_saved() {
    let clean = with_place(r#"{"from": "b", "to": "a", "tokens": 2, "delay": 1}"#);
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let floats = clean.replace("2,", "2.0,").replace("1,", "1.0,");
    for file in [marked.as_bytes(), &wide, floats.as_bytes()] {
        assert_eq!(read(file).unwrap(), read(clean.as_bytes()).unwrap());
    }
}

#[test]
fn a_broken_model_gets_its_path_and_the_cause() {
    let good = with_delay("1");
    let place = |keys: &str| with_place(&format!(r#"{{"delay": 1, {keys}}}"#));
    for (file, message) in [
        (
            with_delay(
                r#"{"mixture": [{"density": 1}, {"density": {"beta": {"alpha": 0, "beta": 1}}}]}"#,
            ),
            "event_graph.places[1].delay.mixture[1].density: beta: alpha (0) is not above 0",
        ),
        (
            place(r#""from": "b", "to": "c""#),
            "event_graph.places[1].to: `c` is in neither",
        ),
        (
            place(r#""from": "b", "to": "u""#),
            "event_graph.places[1].to: `u` is an input",
        ),
        (
            place(r#""from": "b", "to": "a""#),
            "event_graph.places[1]: the cycle a → b → a holds no token",
        ),
        (
            place(r#""from": "b""#),
            "event_graph.places[1]: missing field `to`",
        ),
        (
            place(r#""from": "b", "to": "a", "token": 1"#),
            "event_graph.places[1].token: unknown field",
        ),
        (
            place(r#""from": "b", "to": "a", "tokens": 1e12"#),
            "event_graph.places[1].tokens: 1000000000000.0 is past the limit of 4294967295",
        ),
        (
            place(r#""from": "b", "to": "a", "tokens": -1"#),
            "event_graph.places[1].tokens: -1 is too low",
        ),
        (
            with_delay(r#"{"uniform": {"min": 5, "max": 2}}"#),
            "event_graph.places[1].delay: uniform: min (5) is above max (2)",
        ),
        (
            with_delay(r#"{"uniform": {"min": 5, "mx": 2}}"#),
            "event_graph.places[1].delay.uniform.mx: unknown field",
        ),
        (
            with_delay(r#"{"normal": {"mean": 5}}"#),
            "event_graph.places[1].delay: normal: give either",
        ),
        (
            with_delay(r#"{"gauss": {}}"#),
            "event_graph.places[1].delay.gauss: unknown variant",
        ),
        (
            with_delay(r#""5""#),
            "event_graph.places[1].delay: invalid type",
        ),
        (
            good.replace(r#""a": 0"#, r#""a": 0, "a": 1"#),
            "event_graph.initial: `a` is given twice",
        ),
        (
            good.replace(r#""a": 0"#, r#""c": 0"#),
            "event_graph.initial.c: `c` is in neither",
        ),
        (
            good.replace(r#"["u"]"#, r#"["u", "b"]"#),
            "event_graph.inputs[1]: `b` is declared twice",
        ),
        (
            good.replace(r#""format": 1"#, r#""format": 2, "new": 0"#),
            "format: this release reads format 1, not 2",
        ),
        (
            good.clone() + "}",
            "top level: this is not plain JSON: trailing characters at line 2",
        ),
        (" \n".into(), "top level: the file is empty"),
        (r#"{"format": 1}"#.into(), "top level: give either"),
    ] {
        let error = read(file.as_bytes()).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_schema_and_keys_that_are_null_change_nothing() {
    let clean = with_delay("1");
    let noisy = with_delay(r#"1, "hold_up": null"#).replacen('{', r#"{"$schema": "s.json","#, 1);
    assert_eq!(
        read(noisy.as_bytes()).unwrap(),
        read(clean.as_bytes()).unwrap()
    );
}
