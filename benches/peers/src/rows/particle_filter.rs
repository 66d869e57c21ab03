//! The particle filter on the paper's example, beside the same model in `particles`.

use anyhow::{Context, Result};
use petriscope::Example;
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;
use umpl_filter::{Estimator, ParticleFilter, Simulator};

use super::PYTHON_PARTICLES;
use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Timing, race};

const ROWS: usize = 20;

/// The log-likelihood, and each event's mean and interval averaged over the rows. The last row is
/// left out, since the peer sums a row up as it starts the next.
fn run(mut filter: ParticleFilter, stamps: &[f64]) -> Result<(f64, [[f64; 3]; 3])> {
    let (mut averages, rows) = ([[0.0; 3]; 3], stamps.len() - 1);
    for (row, &stamp) in stamps.iter().enumerate() {
        let estimate = filter.step(&[None, None, None, Some(stamp), Some(0.0), Some(0.0)])?;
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
    let graph = Example::model("three-events")?.into_graph()?;
    let mut rng = Pcg64Dxsm::seed_from_u64(1);
    let mut simulator = Simulator::new(&graph)?;
    let stamps =
        (0..ROWS).map(|_| simulator.step(&[0.0; 2], &mut rng)?[3].context("z has no time"));
    let stamps = stamps.collect::<Result<Vec<_>>>()?;
    let start = ParticleFilter::new(&graph, n, &mut rng)?;
    let mut ours = || run(start.clone(), &stamps);

    let particles = install::python("particle_filter.py", PYTHON_PARTICLES)?;
    // Inputs at time 0 hold nothing up, so the peer is spared their places.
    let places = graph
        .places()
        .iter()
        .filter(|place| !graph.events()[place.from].is_input());
    let bounds: Vec<_> = places
        .flat_map(|place| <[f64; 2]>::from(place.delay.support()))
        .collect();
    let initial = [0, 1, 2].map(|event| graph.events()[event].initial().get());
    let input: [&[f64]; 4] = [&[n as f64], &initial, &bounds, &stamps];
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
