//! Eigenvalues, cycle times and cycle ratios that other libraries have published.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use maxplus_core::{Digraph, Matrix};
use serde::Deserialize;

const EIGENVALUES: [(&str, f64); 5] = [
    ("mpm_MatrixExample.mpm", 3.0 / 2.0),
    ("mpm_MatrixExample2.mpm", 5.0),
    ("mpm_channel_decoder.mpm", 1.0 / 3.0),
    ("mpm_eggs.mpm", 2.0),
    ("mpm_prod_cons.mpm", 5.0 / 2.0),
];

pub(super) fn check(dir: &Path) -> Result<()> {
    let file = |name: &str, check: &dyn Fn(&str) -> Result<String>| -> Result<()> {
        let path = dir.join(name);
        let found = fs::read_to_string(&path).map_err(Into::into);
        let found = found.and_then(|text| check(&text));
        println!("{name}: {}", found.context(path.display().to_string())?);
        Ok(())
    };
    file("maxplus-jl-cases.json", &julia_cases)?;
    for (name, expected) in EIGENVALUES {
        file(name, &|text| {
            let eigenvalue = first_matrix(text)?.spectrum()?.eigenvalue();
            same("eigenvalue", eigenvalue.get(), expected)
        })?;
    }
    file("cycle_ratio_s382.90.dot", &|text| {
        let least = circuit_graph(text)?.min_cycle_ratio()?;
        same(
            "least ratio",
            least.context("no circuit")?.ratio(),
            1.0 / 3.0,
        )
    })
}

/// Allows only for the rounding of decimal inputs.
fn same(what: &str, found: f64, expected: f64) -> Result<String> {
    ensure!(
        (found - expected).abs() <= 2.0 * f64::EPSILON * expected.abs(),
        "the {what} is {found}, not {expected}"
    );
    Ok(format!("{what} {found}"))
}

/// A missing entry is ε.
type Table = Vec<Vec<Option<f64>>>;

#[derive(Deserialize)]
struct Cases {
    cycle_time: Vec<Case>,
    flowshop: FlowShop,
}

#[derive(Deserialize)]
struct Case {
    #[serde(rename = "A")]
    a: Table,
    chi: Vec<f64>,
    v: Vec<f64>,
}

#[derive(Deserialize)]
struct FlowShop {
    times_machine_by_piece: Table,
    tokens_per_machine: u32,
    tokens_per_piece: u32,
    cycle_time: f64,
}

fn julia_cases(text: &str) -> Result<String> {
    let cases: Cases = serde_json::from_str(text)?;
    for (number, case) in (1..).zip(&cases.cycle_time) {
        case.check().with_context(|| format!("case {number}"))?;
    }
    let slowest = cases.flowshop.graph()?.max_cycle_ratio()?;
    let found = slowest.context("no circuit")?.ratio();
    Ok(format!(
        "{} cycle-time vectors with their eigenvectors; the flow shop has {}",
        cases.cycle_time.len(),
        same("cycle time", found, cases.flowshop.cycle_time)?
    ))
}

impl Case {
    fn check(&self) -> Result<()> {
        let entry = |entry: &Option<f64>| entry.unwrap_or(f64::NEG_INFINITY);
        let a: Matrix = Matrix::from_rows(self.a.iter().map(|row| row.iter().map(entry)))?;
        let (chi, v) = a.spectrum()?.cycle_times()?;
        let chi: Vec<_> = chi.iter().map(|time| time.get()).collect();
        ensure!(chi == self.chi, "χ is {chi:?}, not {:?}", self.chi);
        ensure!(v.len() == self.v.len(), "v has the wrong length");
        // The vector is free up to a constant on each set of nodes with one cycle time.
        let mut shifts = HashMap::new();
        for ((time, ours), theirs) in chi.iter().zip(&v).zip(&self.v) {
            let shift = theirs - ours.get();
            let common = *shifts.entry(time.to_bits()).or_insert(shift);
            ensure!(shift == common, "v is {v:?}, not {:?} shifted", self.v);
        }
        Ok(())
    }
}

impl FlowShop {
    /// A node for each operation. Those of a machine form a ring, and so do those of a piece.
    fn graph(&self) -> Result<Digraph> {
        let table = &self.times_machine_by_piece;
        let pieces = table.iter().map(Vec::len).max().unwrap_or(0);
        let operation = |i: usize, j: usize| Some((i * pieces + j, (*table[i].get(j)?)?));
        let mut arcs = Vec::new();
        let mut ring = |operations: Vec<(usize, f64)>, tokens| {
            for (step, &(node, time)) in operations.iter().enumerate() {
                let next = (step + 1) % operations.len();
                let tokens = if next == 0 { tokens } else { 0 };
                arcs.push((node, operations[next].0, time, tokens));
            }
        };
        for i in 0..table.len() {
            let operations = (0..pieces).filter_map(|j| operation(i, j));
            ring(operations.collect(), self.tokens_per_machine);
        }
        for j in 0..pieces {
            let operations = (0..table.len()).filter_map(|i| operation(i, j));
            ring(operations.collect(), self.tokens_per_piece);
        }
        Ok(Digraph::new(table.len() * pieces, arcs)?)
    }
}

/// The state matrix of a model: rows in brackets within brackets, of numbers and fractions.
fn first_matrix(text: &str) -> Result<Matrix> {
    let (_, body) = text.split_once('[').context("no matrix")?;
    let rows = body
        .split(']')
        .map_while(|row| row.trim().strip_prefix('['));
    let number = |word: &str| -> Result<f64> {
        let (numerator, denominator) = word.split_once('/').unwrap_or((word, "1"));
        Ok(numerator.parse::<f64>()? / denominator.parse::<f64>()?)
    };
    let rows = rows.map(|row| row.split_whitespace().map(number).collect());
    Ok(Matrix::from_rows(rows.collect::<Result<Vec<Vec<_>>>>()?)?)
}

/// Lines `nFROM -> nTO [w1=WEIGHT];`. The file's default gives every arc one token.
fn circuit_graph(text: &str) -> Result<Digraph<i64>> {
    let arc = |line: &str| {
        let (from, rest) = line.trim().strip_prefix('n')?.split_once(" -> n")?;
        let (to, weight) = rest.strip_suffix("];")?.split_once(" [w1=")?;
        Some((
            from.parse().ok()?,
            to.parse().ok()?,
            weight.parse().ok()?,
            1,
        ))
    };
    let lines = text.lines().filter(|line| line.contains("->"));
    let arcs = lines.map(|line| arc(line).with_context(|| format!("cannot read `{line}`")));
    let arcs: Vec<(usize, usize, _, _)> = arcs.collect::<Result<_>>()?;
    let nodes = arcs.iter().map(|arc| arc.0.max(arc.1) + 1).max();
    Ok(Digraph::new(nodes.unwrap_or(0), arcs)?)
}
