//! Lines and scores for the tests of the particle filter.

use rand::RngExt;
use rand_pcg::Pcg64Dxsm;
use umpl_filter::{Distribution, Estimator, EventGraph, ParticleFilter, Status};

use super::{Graph, Row, show_only, simulate, uniform};

pub(crate) fn rng(seed: u64) -> Pcg64Dxsm {
    umpl_filter::rng(seed)
}

pub(crate) fn filter(graph: &Graph, particles: usize) -> ParticleFilter {
    ParticleFilter::new(graph, particles, &mut rng(1)).unwrap()
}

pub(crate) fn smoother(graph: &Graph, particles: usize) -> ParticleFilter {
    ParticleFilter::smoother(graph, particles, &mut rng(1)).unwrap()
}

pub(crate) fn constant(value: f64) -> Distribution {
    Distribution::constant(value).unwrap()
}

pub(crate) fn normal(mean: f64, sd: f64) -> Distribution {
    Distribution::normal(mean, sd).unwrap()
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}

/// Machines 0, 1, … with random delays and blocking. Every third is shown, or a sensor on it is.
pub(crate) fn line(
    machines: usize,
    seed: u64,
    blocking: &Distribution,
    sensor: Option<&Distribution>,
) -> (Graph, Vec<usize>) {
    let (mut line, mut rng) = (EventGraph::builder(), rng(seed));
    let mut delay = |least: f64| {
        let min = least + rng.random_range(0.0..2.0);
        uniform(min, min + rng.random_range(2.0..6.0))
    };
    for machine in 0..machines {
        let this = machine.to_string();
        line = line.initial(&this, 0.0).place(&this, &this, 1, delay(6.0));
        if let Some(before) = machine.checked_sub(1).map(|before| before.to_string()) {
            line = line.place(&before, &this, 0, delay(2.0));
            line = line.place(&this, &before, 1, blocking.clone());
        }
    }
    let mut shown: Vec<_> = (2..machines).step_by(3).collect();
    if let Some(noise) = sensor {
        for (index, event) in shown.iter_mut().enumerate() {
            line = line.place(&event.to_string(), &format!("s{event}"), 0, noise.clone());
            *event = machines + index;
        }
    }
    (line.build().unwrap(), shown)
}

pub(crate) fn noisy_line() -> (Graph, Vec<usize>) {
    line(12, 3, &uniform(0.0, 1.0), Some(&uniform(0.0, 2.0)))
}

#[derive(Debug)]
pub(crate) struct Score {
    /// By event.
    pub(crate) errors: Vec<f64>,
    /// The rest is over the events that are not shown.
    pub(crate) error: f64,
    pub(crate) coverage: f64,
    pub(crate) outliers: usize,
}

/// Scores each row at the estimator's full lag.
pub(crate) fn score(mut estimator: impl Estimator, truth: &[Row], log: &[Row]) -> Score {
    score_more(&mut estimator, truth, log)
}

pub(crate) fn score_more(estimator: &mut impl Estimator, truth: &[Row], log: &[Row]) -> Score {
    let (lag, mut squares) = (estimator.lag(), vec![0.0; truth[0].len()]);
    let (mut covered, mut hidden, mut outliers) = (0.0, 0.0, 0);
    for (row, stamps) in log.iter().enumerate() {
        let online = estimator.step(stamps).unwrap().clone();
        let Some(row) = row.checked_sub(lag) else {
            continue;
        };
        let estimate = estimator.revised(lag).unwrap_or(&online);
        for (event, time) in truth[row].iter().enumerate() {
            let (known, time) = (estimate.event(event).unwrap(), time.unwrap());
            outliers += usize::from(known.status == Status::Outlier);
            if log[row][event].is_none() {
                let (lower, upper) = known.interval.unwrap();
                squares[event] += (known.time - time).powi(2);
                covered += f64::from((lower - 1e-9..=upper + 1e-9).contains(&time));
                hidden += 1.0;
            }
        }
    }
    let rows = (log.len() - lag) as f64;
    Score {
        errors: squares.iter().map(|sum| (sum / rows).sqrt()).collect(),
        error: (squares.iter().sum::<f64>() / hidden).sqrt(),
        coverage: covered / hidden,
        outliers,
    }
}

pub(crate) fn run(graph: &Graph, shown: &[usize], rows: u32) -> (Vec<Row>, Vec<Row>) {
    let truth = simulate(graph, rows, 7);
    let log = truth.iter().map(|row| show_only(row, shown)).collect();
    (truth, log)
}
