//! Algorithms 1 to 5 of Espindola-Winck, Hardouin, Lhommeau and Santos-Mendes, *Stochastic
//! filtering scheme of implicit forms of Uncertain Max-plus linear systems*, as they are printed
//! and as `docs/rulings.md` reads them.
//!
//! They are the oracle and the baseline of `umpl_filter::ExpectationFilter`, and share no code
//! with it.

mod expectation;
mod inversion;

use umpl_filter::{Distribution, EventGraph};

use expectation::{EPSILON, Entry, expectation, upper_bound};
use inversion::Inversion;

/// A filter of the paper's Section IV.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// Algorithm 5.
    F1,
    /// Algorithm 4, with every α at 1.
    F2,
    /// Algorithm 5, with the moment bound of order 10 in its inversions.
    F3,
}

/// A filter for x(k) = A₀ x(k) ⊕ A₁ x(k − 1) ⊕ B u(k) and z(k) = C x(k) (Eqs. 24 and 25).
#[derive(Clone, Debug)]
pub struct LiteralFilter {
    scenario: Scenario,
    tolerance: f64,
    /// The numbers in the graph of x, u and z.
    states: Vec<usize>,
    inputs: Vec<usize>,
    sensors: Vec<usize>,
    /// The rows of (A₀ A₁ B).
    dynamics: Vec<Vec<Entry>>,
    c: Vec<Vec<Entry>>,
    x: Vec<f64>,
}

impl LiteralFilter {
    /// The filter whose bisections stop at `tolerance`. The events that nothing waits for are z.
    ///
    /// `None` if the graph has a place that the paper's matrices cannot hold, or a delay that is
    /// neither uniform nor constant.
    pub fn new(
        graph: &EventGraph<Distribution>,
        scenario: Scenario,
        tolerance: f64,
    ) -> Option<Self> {
        let inputs: Vec<_> = graph.inputs().collect();
        let others = graph
            .firing_order()
            .iter()
            .filter(|event| !inputs.contains(event));
        let (states, sensors): (Vec<usize>, Vec<usize>) =
            others.partition(|&&event| graph.outgoing(event).len() > 0);
        let columns =
            |events: &[usize], tokens| events.iter().map(|&e| (e, tokens)).collect::<Vec<_>>();
        let matrix = |rows: &[usize], columns: &[(usize, u32)]| {
            let rows = rows.iter().map(|&event| row(graph, event, columns));
            rows.collect::<Option<Vec<_>>>()
        };
        let all = [
            columns(&states, 0),
            columns(&states, 1),
            columns(&inputs, 0),
        ];
        Some(Self {
            scenario,
            tolerance,
            dynamics: matrix(&states, &all.concat())?,
            c: matrix(&sensors, &all[0])?,
            x: states
                .iter()
                .map(|&event| graph.events()[event].initial().get())
                .collect(),
            states,
            inputs,
            sensors,
        })
    }

    /// The numbers in the graph of the events that [`step`](Self::step) estimates.
    pub fn states(&self) -> &[usize] {
        &self.states
    }

    /// x̂(k|k), from a row with a cell for each event of the graph. `None` if it lacks a u or a z.
    pub fn step(&mut self, stamps: &[Option<f64>]) -> Option<&[f64]> {
        let read = |events: &[usize]| -> Option<Vec<f64>> {
            events.iter().map(|&event| *stamps.get(event)?).collect()
        };
        let (u, z) = (read(&self.inputs)?, read(&self.sensors)?);
        let inversion = Inversion {
            c: &self.c,
            mean: match self.scenario {
                Scenario::F1 | Scenario::F2 => expectation,
                Scenario::F3 => upper_bound,
            },
            tolerance: self.tolerance,
        };
        let n = self.x.len();
        let mut prediction = vec![EPSILON; n];
        let mut known = [&prediction[..], &self.x, &u].concat();
        for i in 0..n {
            prediction[i] = expectation(&self.dynamics[i], &known);
            if self.scenario == Scenario::F2 && i + 1 < n {
                known[i] = prediction[i];
            } else {
                known[..n].copy_from_slice(&inversion.solve(&z, &prediction));
            }
        }
        self.x.copy_from_slice(&known[..n]);
        Some(&self.x)
    }
}

/// An event's row of the matrix whose columns are these events, so many rows back.
fn row(
    graph: &EventGraph<Distribution>,
    event: usize,
    columns: &[(usize, u32)],
) -> Option<Vec<Entry>> {
    let mut row = vec![None; columns.len()];
    for place in graph.incoming(event) {
        let j = columns
            .iter()
            .position(|&column| column == (place.from, place.tokens))?;
        let is_uniform = matches!(
            place.delay,
            Distribution::Uniform(_) | Distribution::Constant(_)
        );
        if !is_uniform || row[j].replace(place.delay.support()).is_some() {
            return None;
        }
    }
    Some(row)
}
