//! The moment filter's error and coverage, on `flow-line` and on random plants of each seed.
//!
//! `cargo run --release -p benches --example moment_audit -- CACHE SEED…`
//!
//! The particle filter's errors take most of the time, so they are kept in the folder CACHE. Empty it
//! after a change to that filter or to the plants. The run fails if a figure misses its target.

#[path = "../../crates/umpl-filter/tests/filters/common/plants.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod plants;

use std::ops::RangeInclusive;
use std::path::Path;

use plants::{FAMILIES, LAYOUTS, LUMPY_FAMILIES, Plant};
use rand::RngExt;
use umpl_filter::{
    Distribution, Estimate, Estimator, EventGraph, MomentFilter, ParticleFilter, Simulator,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Graph = EventGraph<Distribution>;
type Row = Vec<Option<f64>>;

const ROWS: usize = 4000;
/// The rows on which the particle filter runs too.
const COMPARED: usize = 400;
/// The first rows, in which an unknown start is found, are not scored.
const START: usize = 20;
const PARTICLES: usize = 20_000;

const COVERS: RangeInclusive<f64> = 0.87..=0.93;
const TARGETS: [(&str, RangeInclusive<f64>); 7] = [
    ("RMSE/particle", 0.0..=1.12),
    ("smoothed/online", 0.0..=1.0),
    ("covers online", COVERS),
    ("smoothed", COVERS),
    ("1 ahead", COVERS),
    ("10 ahead", COVERS),
    ("50 ahead", COVERS),
];

fn uniform(min: f64, max: f64) -> Distribution {
    Distribution::uniform(min, max).expect("ordered bounds")
}

fn flow_line() -> Result<Graph> {
    Ok(petriscope::Example::model("flow-line")?.into_graph()?)
}

/// Each plant with its name and its share of missing stamps.
fn cases(seed: u64) -> Result<Vec<(String, Plant, f64)>> {
    let (model, rng) = (flow_line()?, &mut umpl_filter::rng(seed));
    let sensors = (0..model.events().len()).filter(|&event| model.outgoing(event).len() == 0);
    let flow_line = Plant {
        shown: sensors.collect(),
        truth: model.clone(),
        model,
    };
    let mut cases = vec![(format!("{seed}-flow-line"), flow_line, 0.0)];
    for layout in LAYOUTS {
        for (name, family) in FAMILIES.into_iter().chain(LUMPY_FAMILIES) {
            let machines = rng.random_range(6..10);
            // Exact stamps would tell the atoms of an empirical law apart.
            let noise = [0.0, 2.0, 8.0][rng.random_range(usize::from(name == "empirical")..3)];
            let missing = [0.0, 0.2][rng.random_range(0..2)];
            let mut plant = Plant::new(layout, machines, family, noise, rng.random());
            let mut name = format!("{seed}-{layout:?}{machines}-{name}-noise{noise}-miss{missing}");
            if rng.random_ratio(1, 3) {
                plant = plant.with_unknown_start();
                name += "-unknown";
            }
            cases.push((name, plant, missing));
        }
    }
    Ok(cases)
}

#[derive(Default)]
struct Score {
    squares: f64,
    covered: f64,
    count: f64,
}

impl Score {
    fn add(&mut self, estimate: &Estimate, event: usize, truth: f64) -> Result<()> {
        let known = estimate.event(event).ok_or("an event has no estimate")?;
        let (lower, upper) = known.interval.ok_or("an event has no interval")?;
        self.squares += (known.time - truth).powi(2);
        self.covered += f64::from((lower..=upper).contains(&truth));
        self.count += 1.0;
        Ok(())
    }

    fn rmse(&self) -> f64 {
        (self.squares / self.count).sqrt()
    }

    fn coverage(&self) -> f64 {
        self.covered / self.count
    }
}

/// Scores the last estimate of each event that has no stamp.
fn score(mut filter: impl Estimator, log: &[(Vec<f64>, Row)]) -> Result<Score> {
    let (mut score, lag) = (Score::default(), filter.lag());
    for (row, (_, stamps)) in log.iter().enumerate() {
        let online = filter.step(stamps)?.clone();
        if row >= START + lag {
            let (estimate, (times, stamps)) = (filter.revised(lag), &log[row - lag]);
            for event in (0..times.len()).filter(|&event| stamps[event].is_none()) {
                score.add(estimate.unwrap_or(&online), event, times[event])?;
            }
        }
    }
    Ok(score)
}

/// The coverage of forecasts from all along a run, each against several futures.
fn forecast(plant: &Plant, missing: f64, ahead: usize, seed: u64) -> Result<f64> {
    let rng = &mut umpl_filter::rng(seed);
    let (mut filter, mut score) = (MomentFilter::new(&plant.model)?, Score::default());
    let mut simulator = Simulator::new(&plant.truth)?;
    let blank = vec![None; plant.model.events().len()];
    for row in 0..ROWS {
        let (times, mut stamps) = (simulator.step(&[], rng)?, blank.clone());
        for &event in plant.shown.iter().filter(|_| !rng.random_bool(missing)) {
            stamps[event] = times[event];
        }
        filter.step(&stamps)?;
        if row >= START && row % ahead == 0 {
            let mut filter = filter.clone();
            for _ in 1..ahead {
                filter.step(&blank)?;
            }
            let estimate = filter.step(&blank)?;
            for _ in 0..ahead.min(30) {
                let mut future = simulator.clone();
                for _ in 1..ahead {
                    future.step(&[], rng)?;
                }
                for (event, &time) in future.step(&[], rng)?.iter().flatten().enumerate() {
                    score.add(estimate, event, time)?;
                }
            }
        }
    }
    Ok(score.coverage())
}

/// The figures of [`TARGETS`].
fn audit(plant: &Plant, missing: f64, seed: u64, cache: &Path) -> Result<[f64; 7]> {
    let (model, log) = (&plant.model, plant.run(ROWS, missing, seed));
    if !cache.exists() {
        let particles = ParticleFilter::new(model, PARTICLES, &mut umpl_filter::rng(!seed))?;
        let error = score(particles, &log[..COMPARED])?.rmse();
        std::fs::write(cache, error.to_string())?;
    }
    let best: f64 = std::fs::read_to_string(cache)?.parse()?;
    let smoother = MomentFilter::smoother(model)?;
    let online = score(MomentFilter::new(model)?, &log[..ROWS - smoother.lag()])?;
    let smoothed = score(smoother, &log)?;
    Ok([
        score(MomentFilter::new(model)?, &log[..COMPARED])?.rmse() / best,
        smoothed.rmse() / online.rmse(),
        online.coverage(),
        smoothed.coverage(),
        forecast(plant, missing, 1, seed)?,
        forecast(plant, missing, 10, seed)?,
        forecast(plant, missing, 50, seed)?,
    ])
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let split = arguments
        .split_first()
        .filter(|(_, seeds)| !seeds.is_empty());
    let (cache, seeds) = split.ok_or("give a folder for the cache, and then the seeds")?;
    std::fs::create_dir_all(cache)?;
    println!("{}", TARGETS.map(|target| target.0).join(" | "));
    let mut table = Vec::new();
    for seed in seeds {
        let seed = seed.parse()?;
        for (name, plant, missing) in cases(seed)? {
            let figures = audit(&plant, missing, seed, &Path::new(cache).join(&name))?;
            println!("{figures:.3?} {name}");
            table.push(figures);
        }
    }
    let mut misses = 0;
    for (column, (name, target)) in TARGETS.iter().enumerate() {
        let mut all: Vec<_> = table.iter().map(|figures| figures[column]).collect();
        all.sort_by(f64::total_cmp);
        let [least, median, most] = [0, all.len() / 2, all.len() - 1].map(|rank| all[rank]);
        let missed = all.iter().filter(|figure| !target.contains(figure)).count();
        println!("{name}: least {least:.3}, median {median:.3}, most {most:.3}; {missed} miss");
        misses += missed;
    }
    if misses > 0 {
        return Err(format!("{misses} figures miss their targets").into());
    }
    Ok(())
}
