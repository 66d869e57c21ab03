//! What is timed.

use Input::{Log, Model, Readings};

use crate::shapes::{
    affine_variables, buffers, copies, dense, densities, fork, layers, line, parts, readings, ring,
    sensors, variables,
};

/// How the files `model` and `log` follow from a size.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Model(fn(usize) -> String),
    /// An event graph and its rows, and the step from one stamped event to the next.
    Log(fn(usize) -> (String, usize), usize),
    /// A net and its readings.
    Readings(fn(usize) -> (String, String)),
}

const ROWS: Input = Log(|rows| (line(12), rows), 3);
const LINE: Input = Log(|events| (line(events), 100), 3);
const SENSORS: Input = Log(|events| (line(events), 100), 1);
const FORK: Input = Log(|branches| (fork(branches), 100), 3);
const DENSE: Input = Log(|places| (dense(places), 100), 3);
const BUFFERS: Input = Log(|tokens| (buffers(tokens), 1000), 3);
const HISTORY: Input = Log(|rows| (line(6), rows.max(40)), 1);
const WIDE_HISTORY: Input = Log(|events| (line(events), 200), 1);
const UNITS: Input = Readings(|units| (sensors(1), readings(units, 5, 1)));
const TIMES: Input = Readings(|times| (sensors(1), readings(1, times, 1)));
const COLUMNS: Input = Readings(|count| (sensors(count), readings(1, 100, count)));
const VARIABLES: Input = Readings(|count| (variables(count), readings(1, 10, 1)));
const AFFINE: Input = Readings(|count| (affine_variables(count), readings(1, 100, 1)));

/// The arguments, in which N is the size; the usual size; what that counts; and the input.
#[rustfmt::skip]
pub(crate) const CASES: &[(&str, usize, &str, Input)] = &[
    ("simulate model --rows N", 50_000, "rows", Model(|_| line(12))),
    ("simulate model --rows 100", 3000, "events in line", Model(line)),
    ("simulate model --rows 100", 10_000, "places, dense", Model(dense)),
    ("estimate model log", 5000, "rows", ROWS),
    ("estimate model log --online", 5000, "rows", ROWS),
    ("estimate model log --online --places out --save out.bin", 5000, "rows", ROWS),
    ("estimate model log --online --losses out --incidents out.csv", 5000, "rows", ROWS),
    ("estimate model log --online --plot out.svg", 5000, "rows", ROWS),
    ("estimate model log --forecast N", 5000, "rows", Log(|_| (line(12), 10), 3)),
    ("estimate model log --method particle", 10, "rows", ROWS),
    ("estimate model log --method enclosure", 2000, "rows", ROWS),
    ("estimate model log --method expectation", 5000, "rows", ROWS),
    ("estimate model log --method expectation-explicit", 100, "events in line", LINE),
    ("estimate model log --method expectation-bound", 100, "branches", FORK),
    ("estimate model log", 50, "events in line", LINE),
    ("estimate model log", 50, "events, all stamped", SENSORS),
    ("estimate model log", 30, "branches", FORK),
    ("estimate model log", 100, "places, dense", DENSE),
    ("estimate model log", 10, "tokens a buffer", BUFFERS),
    ("estimate model log --method enclosure", 100, "branches", FORK),
    ("estimate model log --method expectation --incidents out --plot out.svg", 300, "branches", FORK),
    ("estimate model log --method expectation --incidents out --plot out.svg", 300, "events in line", LINE),
    ("fit log", 500, "rows", HISTORY),
    ("fit log", 10, "events in line", WIDE_HISTORY),
    ("backtest log --observe e0,e5", 500, "rows", HISTORY),
    ("analyze model", 12, "events in line", Model(line)),
    ("analyze model --json", 10_000, "events in line", Model(line)),
    ("analyze model", 10_000, "branches", Model(fork)),
    ("analyze model", 10_000, "places, dense", Model(dense)),
    ("analyze model --json", 3000, "places in a ring", Model(ring)),
    ("analyze model", 100_000, "tokens", Model(copies)),
    ("draw model", 5000, "events in line", Model(line)),
    ("draw model", 10_000, "branches", Model(fork)),
    ("draw model", 10_000, "events in two layers", Model(layers)),
    ("draw model", 2000, "places, dense", Model(dense)),
    ("draw model", 3000, "parts", Model(parts)),
    ("draw model --dot", 10_000, "events in line", Model(line)),
    ("export model", 3000, "parts", Model(parts)),
    ("run model --steps N --plot out.svg", 100_000, "steps", Model(|_| parts(4))),
    ("run model --steps 1000 --why --plot out.svg", 1000, "parts", Model(parts)),
    ("run model --steps 1000 --why", 1000, "places in a ring", Model(ring)),
    ("run model --steps 10000", 10_000, "tokens", Model(copies)),
    ("run model --steps 20 --plot out.svg", 10, "variables", Model(variables)),
    ("run model --steps 20 --plot out.svg", 10, "densities", Model(densities)),
    ("run model --runs N --horizon 100", 5000, "runs", Model(|_| parts(4))),
    ("run model --runs 10 --horizon 100 --json", 1000, "parts", Model(parts)),
    ("run model --data log --why --plot out.svg", 2000, "units", UNITS),
    ("run model --data log --why --plot out.svg", 10_000, "readings of a unit", TIMES),
    ("run model --data log --why", 100, "sensors", COLUMNS),
    ("run model --data log", 3, "variables", VARIABLES),
    ("run model --data log", 20, "affine variables", AFFINE),
    ("life model log --place p0 --limit 'x0>5' --plot out.svg", 20, "units", UNITS),
    ("life model log --place p0 --limit 'x0>5'", 3, "variables", VARIABLES),
];
