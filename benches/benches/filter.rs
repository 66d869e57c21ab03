//! The simulator and the estimators. One element of throughput is one row.

use criterion::{Criterion, Throughput};
use petriscope::Example;
use umpl_filter::{
    Distribution, Enclosure, Estimator, EventGraph, ExpectationFilter, MomentBound, MomentFilter,
    ParticleFilter, Simulator,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Graph = EventGraph<Distribution>;

const ROWS: u32 = 200;

/// Machines in a line with blocking, and a sensor on every third.
fn line(machines: u32) -> Result<Graph> {
    let mut line = EventGraph::builder();
    for machine in 1..=machines {
        let (before, this) = (format!("m{}", machine - 1), format!("m{machine}"));
        line = line
            .initial(&this, 0.0)
            .place(&this, &this, 1, Distribution::uniform(6.0, 10.0)?)
            .place(&before, &this, 0, Distribution::uniform(3.0, 6.0)?)
            .place(&this, &before, 1, Distribution::uniform(0.0, 1.0)?);
        if machine % 3 == 0 {
            line = line.place(
                &this,
                &format!("sensor{machine}"),
                0,
                Distribution::uniform(0.0, 2.0)?,
            );
        }
    }
    Ok(line.build()?)
}

/// Machines that each wait for the last row, joined by places from, to and with these tokens. Every
/// third has a sensor.
fn plant(machines: u32, places: impl IntoIterator<Item = (u32, u32, u32)>) -> Result<Graph> {
    let mut plant = EventGraph::builder();
    for machine in 0..machines {
        let name = machine.to_string();
        plant = plant.initial(&name, 0.0);
        plant = plant.place(&name, &name, 1, Distribution::uniform(6.0, 10.0)?);
        if machine % 3 == 2 {
            let sensor = format!("sensor{machine}");
            plant = plant.place(&name, &sensor, 0, Distribution::uniform(0.0, 2.0)?);
        }
    }
    for (from, to, tokens) in places {
        let least = 3.0 + 7.0 * f64::from(tokens.saturating_sub(2));
        let delay = Distribution::uniform(least, least + 3.0)?;
        plant = plant.place(&from.to_string(), &to.to_string(), tokens, delay);
    }
    Ok(plant.build()?)
}

/// The shapes that strain a covariance, each of about this many events or tokens.
fn shapes(size: u32) -> Result<[(&'static str, Graph); 6]> {
    let buffered = |(from, to)| [(from, to, 0), (to, from, 2)];
    let (later, side) = (1..size, size.isqrt());
    let apart = later.clone().filter(|at| at % 6 > 0);
    let pairs = (0..side * side).map(|at| (at / side, at % side));
    Ok([
        ("line", line(size)?),
        (
            "lines",
            plant(size, apart.flat_map(|at| buffered((at - 1, at))))?,
        ),
        (
            "tree",
            plant(size, later.flat_map(|at| buffered((at, (at - 1) / 2))))?,
        ),
        // All the branches of a join are correlated, so it is a quarter of the size.
        (
            "join",
            plant(size / 4, (1..size / 4).flat_map(|at| buffered((at, 0))))?,
        ),
        (
            "dense",
            plant(
                side,
                pairs.map(|(from, to)| (from, to, u32::from(from >= to))),
            )?,
        ),
        ("fleet", plant(3, [(0, 1, 0), (1, 2, 0), (2, 0, size)])?),
    ])
}

/// A run in which only the inputs and the sensors are stamped.
fn log(graph: &Graph) -> Result<Vec<Vec<Option<f64>>>> {
    let is_hidden =
        |event: usize| !graph.events()[event].is_input() && graph.outgoing(event).len() > 0;
    let mut rows = simulate(graph)?;
    for (event, time) in rows.iter_mut().flat_map(|row| row.iter_mut().enumerate()) {
        time.take_if(|_| is_hidden(event));
    }
    Ok(rows)
}

fn moment_filter_by_shape(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group("moment-shapes");
    group.throughput(Throughput::Elements(ROWS.into()));
    group.sample_size(10);
    for size in [100, 1000] {
        for (name, graph) in shapes(size)? {
            let rows = log(&graph)?;
            for (mode, start) in [
                ("online", MomentFilter::new(&graph)?),
                ("smoother", MomentFilter::smoother(&graph)?),
                ("places", MomentFilter::new(&graph)?.with_places()?),
            ] {
                group.bench_function(format!("{name}-{size}/{mode}"), |bencher| {
                    bencher.iter(|| filter(start.clone(), &rows));
                });
            }
        }
    }
    Ok(())
}

fn simulate(graph: &Graph) -> Result<Vec<Vec<Option<f64>>>> {
    let (mut simulator, mut rng) = (Simulator::new(graph)?, umpl_filter::rng(0));
    let inputs = vec![0.0; graph.inputs().count()];
    (0..ROWS)
        .map(|_| Ok(simulator.step(&inputs, &mut rng)?.to_vec()))
        .collect()
}

fn filter(mut estimator: impl Estimator, rows: &[Vec<Option<f64>>]) {
    for row in rows {
        std::hint::black_box(estimator.step(row).expect("a simulated row"));
    }
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    let graphs = [
        (
            "three-events",
            Example::model("three-events")?.into_graph()?,
        ),
        ("flow-line", Example::model("flow-line")?.into_graph()?),
        ("line-120", line(120)?),
    ];
    for (name, graph) in graphs {
        let rows = log(&graph)?;
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(ROWS.into()));
        group.bench_function("simulate", |bencher| bencher.iter(|| simulate(&graph)));
        let moment = MomentFilter::new(&graph)?;
        group.bench_function("moment", |bencher| {
            bencher.iter(|| filter(moment.clone(), &rows));
        });
        let particle = ParticleFilter::new(&graph, 1000, &mut umpl_filter::rng(0))?;
        group.bench_function("particle", |bencher| {
            bencher.iter(|| filter(particle.clone(), &rows));
        });
        for (method, start) in [
            ("enclosure", Enclosure::new(&graph)?),
            ("enclosure-smoother", Enclosure::smoother(&graph)?),
        ] {
            group.bench_function(method, |bencher| {
                bencher.iter(|| filter(start.clone(), &rows));
            });
        }
        for (method, start) in [
            ("expectation", ExpectationFilter::new(&graph)?),
            (
                "expectation-explicit",
                ExpectationFilter::explicit(&graph, &vec![1.0; graph.events().len()])?,
            ),
            (
                "expectation-bound",
                ExpectationFilter::with_bound(&graph, MomentBound::default())?,
            ),
        ] {
            group.bench_function(method, |bencher| {
                bencher.iter(|| filter(start.clone(), &rows));
            });
        }
    }
    moment_filter_by_shape(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
