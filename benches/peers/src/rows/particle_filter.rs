//! The particle filter on the paper's example, beside the same model in `particles`.

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;
use umpl_filter::{Distribution, Estimator, EventGraph, ParticleFilter, Simulator};

use super::PYTHON_PARTICLES;
use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Timing, race};

const ROWS: usize = 20;
const INITIAL: [f64; 3] = [2.0, 5.0, 1.0];
/// From, to, tokens and the bounds of the delay, in the order that the peer expects.
const PLACES: [(&str, &str, u32, [f64; 2]); 10] = [
    ("x1", "x2", 0, [1.0, 2.0]),
    ("x1", "x3", 0, [6.0, 10.0]),
    ("x2", "x3", 0, [7.0, 11.0]),
    ("x1", "x1", 1, [7.0, 11.0]),
    ("x3", "x1", 1, [2.0, 9.0]),
    ("x2", "x2", 1, [6.0, 12.0]),
    ("x3", "x2", 1, [4.0, 8.0]),
    ("x3", "x3", 1, [6.0, 8.0]),
    ("x1", "z", 0, [1.0, 3.0]),
    ("x2", "z", 0, [2.0, 4.0]),
];

fn graph() -> Result<EventGraph<Distribution>> {
    let mut graph = EventGraph::builder();
    for (event, time) in ["x1", "x2", "x3"].into_iter().zip(INITIAL) {
        graph = graph.initial(event, time);
    }
    for (from, to, tokens, [min, max]) in PLACES {
        graph = graph.place(from, to, tokens, Distribution::uniform(min, max)?);
    }
    Ok(graph.build()?)
}

/// The log-likelihood, and each event's mean and interval averaged over the rows. The last row is
/// left out, since the peer sums a row up as it starts the next.
fn run(mut filter: ParticleFilter, stamps: &[f64]) -> Result<(f64, [[f64; 3]; 3])> {
    let (mut averages, rows) = ([[0.0; 3]; 3], stamps.len() - 1);
    for (row, &stamp) in stamps.iter().enumerate() {
        let estimate = filter.step(&[None, None, None, Some(stamp)])?;
        for (event, averages) in averages.iter_mut().enumerate().filter(|_| row < rows) {
            let known = estimate.event(event).context("an event has no time")?;
            let (lower, upper) = known.interval.context("an event has no interval")?;
            for (average, point) in averages.iter_mut().zip([known.time, lower, upper]) {
                *average += point / rows as f64;
            }
        }
    }
    Ok((filter.ln_likelihood(), averages))
}

pub fn compare(n: usize) -> Result<Timing> {
    let (graph, mut rng) = (graph()?, Pcg64Dxsm::seed_from_u64(1));
    let mut simulator = Simulator::new(&graph)?;
    let stamps = (0..ROWS).map(|_| simulator.step(&[], &mut rng)?[3].context("z has no time"));
    let stamps = stamps.collect::<Result<Vec<_>>>()?;
    let start = ParticleFilter::new(&graph, n, &mut rng)?;
    let mut ours = || run(start.clone(), &stamps);

    let particles = install::python("particle_filter.py", PYTHON_PARTICLES)?;
    let bounds = PLACES.map(|place| place.3);
    let input: [&[f64]; 4] = [&[n as f64], &INITIAL, bounds.as_flattened(), &stamps];
    let mut peer = Child::start(particles, &input)?;

    let timing = race(n, &mut ours, [("particles", &mut peer)])?;
    let [ln_likelihood, summary] = peer.answer()?;
    let ours = ours()?;
    // About a fifth of the particles count on either side, so a row adds the square of this to the
    // variance of the log-likelihood. The 5% point of x1 lies in a thin tail, and errs by up to
    // eight times as much in a row.
    let error = (2.0 * 5.0 / n as f64).sqrt();
    agree(
        &[ours.0],
        &ln_likelihood,
        4.0 * error * (ROWS as f64).sqrt(),
    )?;
    agree(
        ours.1.as_flattened(),
        &summary,
        4.0 * 8.0 * error / (ROWS as f64).sqrt(),
    )?;
    Ok(timing)
}
