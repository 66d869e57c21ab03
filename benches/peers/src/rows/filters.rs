//! The filters on the paper's example, beside its literal Algorithms 1 to 5.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use benches::literal::{LiteralFilter, Scenario};
use petriscope::Example;
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;
use umpl_filter::{
    Distribution, Estimator, EventGraph, ExpectationFilter, MomentFilter, Simulator,
};

use crate::agreement::agree;
use crate::race::{Timing, race};

/// As in the paper's Table I.
const ROWS: usize = 4000;
const TOLERANCE: f64 = 1e-6;

/// F₁, whose estimates must be the baseline's.
pub fn expectation() -> Result<Vec<Timing>> {
    let run = Run::new()?;
    let (timing, ours, theirs) = run.race(&ExpectationFilter::new(&run.graph)?)?;
    // The error of a bisection is carried into later rows.
    agree(&ours, &theirs, 10.0 * TOLERANCE)?;
    Ok(vec![timing])
}

/// The online moment filter, whose estimates must be nearer the truth than the baseline's.
pub fn moment() -> Result<Vec<Timing>> {
    let run = Run::new()?;
    let (timing, ours, theirs) = run.race(&MomentFilter::new(&run.graph)?)?;
    let error = |times: &[f64]| {
        let squares = times.iter().zip(&run.truth).map(|(a, b)| (a - b).powi(2));
        (squares.sum::<f64>() / times.len() as f64).sqrt()
    };
    let (ours, theirs) = (error(&ours), error(&theirs));
    ensure!(
        ours < theirs,
        "our RMSE is {ours} and the baseline's is {theirs}"
    );
    Ok(vec![timing])
}

struct Run {
    graph: EventGraph<Distribution>,
    literal: LiteralFilter,
    /// The inputs and z.
    rows: Vec<Vec<Option<f64>>>,
    /// x, row by row.
    truth: Vec<f64>,
}

impl Run {
    fn new() -> Result<Self> {
        let graph = Example::model("three-events")?.into_graph()?;
        let literal = LiteralFilter::new(&graph, Scenario::F1, TOLERANCE);
        let literal = literal.context("the example is not of the paper's form")?;
        let (mut simulator, mut rng) = (Simulator::new(&graph)?, Pcg64Dxsm::seed_from_u64(0));
        let (mut rows, mut truth) = (Vec::new(), Vec::new());
        for inputs in super::uniform(2 * ROWS, 2.0..40.0, 1).chunks(2) {
            let mut row = simulator.step(inputs, &mut rng)?.to_vec();
            truth.extend(
                literal
                    .states()
                    .iter()
                    .filter_map(|&state| row[state].take()),
            );
            rows.push(row);
        }
        Ok(Self {
            graph,
            literal,
            rows,
            truth,
        })
    }

    /// The timing of a whole run, with our estimates and the baseline's.
    fn race(&self, start: &(impl Estimator + Clone)) -> Result<(Timing, Vec<f64>, Vec<f64>)> {
        let mut ours = || -> Option<Vec<f64>> {
            let (mut filter, mut times) = (start.clone(), Vec::with_capacity(self.truth.len()));
            for row in black_box(&self.rows) {
                let estimate = filter.step(row).ok()?;
                for &state in self.literal.states() {
                    times.push(estimate.time(state)?);
                }
            }
            Some(times)
        };
        let mut theirs = || -> Option<Vec<f64>> {
            let (mut filter, mut times) =
                (self.literal.clone(), Vec::with_capacity(self.truth.len()));
            for row in black_box(&self.rows) {
                times.extend(filter.step(row)?);
            }
            Some(times)
        };
        let (our_times, their_times) = ours().zip(theirs()).context("a row has no estimate")?;
        let timing = race(ROWS, &mut ours, [("literal algorithms", &mut theirs)])?;
        Ok((timing, our_times, their_times))
    }
}
