//! Models and readings of a given size.

use std::ops::Range;

const RANDOM: &str = r#"{"uniform": {"min": 4, "max": 8}}"#;
const NOISE: &str = r#"{"normal": {"mean": 0, "sd": 0.1}}"#;

fn each(range: Range<usize>, item: impl Fn(usize) -> String) -> String {
    range.map(item).collect::<Vec<_>>().join(",")
}

/// An event graph with these places: from, to and tokens.
fn graph(events: usize, places: impl Iterator<Item = [usize; 3]>) -> String {
    let place = |[from, to, tokens]: [usize; 3]| {
        format!(r#"{{"from": "e{from}", "to": "e{to}", "tokens": {tokens}, "delay": {RANDOM}}}"#)
    };
    format!(
        r#"{{"format": 1, "event_graph": {{"events": [{}], "initial": {{{}}}, "places": [{}]}}}}"#,
        each(0..events, |i| format!(r#""e{i}""#)),
        each(0..events, |i| format!(r#""e{i}": 0"#)),
        places.map(place).collect::<Vec<_>>().join(",")
    )
}

fn buffered(events: usize, tokens: usize) -> String {
    let links = (1..events).flat_map(|i| [[i - 1, i, 0], [i, i - 1, tokens]]);
    graph(events, links.chain((0..events).map(|i| [i, i, 1])))
}

/// Machines in a row, with buffers of two.
pub(crate) fn line(events: usize) -> String {
    buffered(events, 2)
}

/// Ten machines in a row, with long buffers.
pub(crate) fn buffers(tokens: usize) -> String {
    buffered(10, tokens)
}

/// Parallel branches between one fork and one join.
pub(crate) fn fork(branches: usize) -> String {
    let join = branches + 1;
    let places = (1..join).flat_map(|i| [[0, i, 0], [i, join, 0]]);
    graph(join + 1, places.chain([[join, 0, 1]]))
}

/// A place from every event to every event.
pub(crate) fn dense(places: usize) -> String {
    let n = places.isqrt();
    let place = |i| [i / n, i % n, usize::from(i / n >= i % n)];
    graph(n, (0..n * n).map(place))
}

/// Two equally wide layers, with four places from each upper event to scattered lower ones.
pub(crate) fn layers(events: usize) -> String {
    let half = events / 2;
    let place = |i: usize| [i / 4, half + i * (i % 4 * 1000 + 7919) % half, 0];
    graph(events, (0..4 * half).map(place))
}

fn net(keys: &str, places: &str, transitions: &str) -> String {
    format!(
        r#"{{"format": 1, "plausible_net": {{{keys}, "places": [{places}], "transitions": [{transitions}]}}}}"#
    )
}

fn transition(name: &str, from: &str, to: &str, rest: &str) -> String {
    format!(r#"{{"name": "{name}", "inputs": {{"{from}": 1}}, "outputs": {{"{to}": 1}}{rest}}}"#)
}

/// Parts that fail and are mended, each with this many copies.
fn repairable(parts: usize, copies: usize) -> String {
    let timing = format!(r#", "delay": {RANDOM}, "servers": "infinite""#);
    let places = |i| format!(r#"{{"name": "up{i}", "tokens": {copies}}}, {{"name": "down{i}"}}"#);
    let transitions = |i| {
        let (up, down) = (format!("up{i}"), format!("down{i}"));
        let fail = transition(&format!("fail{i}"), &up, &down, &timing);
        fail + "," + &transition(&format!("mend{i}"), &down, &up, &timing)
    };
    let keys = r#""clock": "continuous""#;
    net(keys, &each(0..parts, places), &each(0..parts, transitions))
}

pub(crate) fn parts(count: usize) -> String {
    repairable(count, 1)
}

pub(crate) fn copies(tokens: usize) -> String {
    repairable(1, tokens)
}

/// A token that goes round on the stepped clock, past a guard at each transition.
pub(crate) fn ring(places: usize) -> String {
    let place = |i| format!(r#"{{"name": "p{i}", "tokens": {}}}"#, u8::from(i == 0));
    let step = |i| {
        let (from, to) = (format!("p{i}"), format!("p{}", (i + 1) % places));
        let guard = format!(r#", "guard": "tokens({to}) < 1""#);
        transition(&format!("t{i}"), &from, &to, &guard)
    };
    let keys = r#""clock": {"step": 1}"#;
    net(keys, &each(0..places, place), &each(0..places, step))
}

/// Places whose variables drift, with sensors `s0`, `s1`… on the first place.
fn drifting(places: usize, variables: usize, sensors: usize, drift: &str) -> String {
    let next = |i| {
        format!(
            r#""x{i}": "x{i} + {} + w""#,
            drift.replace('#', &format!("{i}"))
        )
    };
    let keys = format!(
        r#""variables": [{}], "dynamics": {{"d": {{"draws": {{"w": {NOISE}}}, "next": {{{}}}}}}}"#,
        each(0..variables, |i| format!(r#""x{i}""#)),
        each(0..variables, next)
    );
    let laws = each(0..variables, |_| NOISE.into());
    let place = |i| {
        format!(r#"{{"name": "p{i}", "density": {{"independent": [{laws}]}}, "dynamics": "d"}}"#)
    };
    let sensor = |i| {
        let of = i % variables;
        let reading = format!(r#"{{"column": "s{i}", "of": "x{of}", "noise": {NOISE}}}"#);
        format!(r#"{{"name": "t{i}", "inputs": {{"p0": 1}}, "density": {{"reading": {reading}}}}}"#)
    };
    net(&keys, &each(0..places, place), &each(0..sensors, sensor))
}

/// A drift that is not affine, and so needs particles.
const BENT: &str = "0.1 + 0.001 * sin(x#)";

pub(crate) fn variables(count: usize) -> String {
    drifting(1, count, 1, BENT)
}

pub(crate) fn affine_variables(count: usize) -> String {
    drifting(1, count, 1, "0.1")
}

pub(crate) fn densities(count: usize) -> String {
    drifting(count, 1, 1, BENT)
}

pub(crate) fn sensors(count: usize) -> String {
    drifting(1, 1, count, "0.1")
}

/// Readings of the drift, one at each step.
pub(crate) fn readings(units: usize, times: usize, sensors: usize) -> String {
    let line = |i| {
        let time = i % times + 1;
        let values = each(0..sensors, |_| format!("{:.1}", 0.1 * time as f64));
        format!("u{},{time},{values}\n", i / times)
    };
    let header = format!("unit,time,{}\n", each(0..sensors, |i| format!("s{i}")));
    (0..units * times)
        .map(line)
        .fold(header, |all, line| all + &line)
}
