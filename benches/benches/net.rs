//! Steps of plausible nets. One element of throughput is one step.

use criterion::{Criterion, Throughput};
use particle_density::Distribution;
use petriscope::{Example, Model};
use ppn_engine::{Dynamics, Net, NetBuilder, Point, Run, Study, Transition};
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times whole runs from the initial marking, so that setting up is paid for too.
fn bench(criterion: &mut Criterion, name: &str, net: &Net, particles: usize, steps: u64) {
    let rng = &mut Pcg64Dxsm::seed_from_u64(0);
    let mut run = || -> Result<_> {
        let mut run = Run::new(net, particles, rng)?;
        for _ in 0..steps {
            run.step(rng)?;
        }
        Ok(run)
    };
    let mut group = criterion.benchmark_group("net");
    group.throughput(Throughput::Elements(steps));
    group.bench_function(name, |b| b.iter(|| run().expect("the net runs")));
}

fn bundled(name: &str) -> Result<Net> {
    let example = Example::named(name).ok_or("no such example")?;
    match Model::read(example.text.as_bytes())? {
        Model::Net(net) => Ok(net),
        Model::Graph(_) => Err("not a net".into()),
    }
}

/// A place under `dynamics` with one normal draw `w`, watched by a `guard` that never holds.
fn watched(dynamics: Dynamics, guard: &str) -> Result<Net> {
    let net = Net::builder()
        .variables(["x"])
        .dynamics("d", dynamics.draw("w", Distribution::normal(0.0, 1.0)?))
        .dynamic_place("p", Distribution::normal(0.0, 1.0)?, "d")
        .transition(Transition::builder("watch").guard(guard));
    Ok(net.build()?)
}

type Law = fn(f64) -> std::result::Result<Distribution, particle_density::Error>;

/// A Weibull law whose mean is near 1 / `rate`.
const WEARING: Law = |rate| Distribution::weibull(1.5, 1.1 / rate);

/// Parts that fail, wait for a repair crew and are repaired. `sharing` of them share each crew.
/// The rates of a kind differ by a factor of up to `spread`.
fn workshop(
    mut net: NetBuilder,
    parts: usize,
    sharing: usize,
    laws: [Law; 3],
    spread: f64,
) -> Result<Net> {
    for part in 0..parts {
        let [up, down, busy] = ["up", "down", "busy"].map(|state| format!("{state} {part}"));
        let crew = format!("crew {}", part / sharing);
        if part % sharing == 0 {
            net = net.symbolic_place(&crew, 1);
        }
        let go = |from: &str, to: &str| Transition::builder(to).input(from, 1).output(to, 1);
        let delay = |kind: usize, rate: f64| {
            let scatter = ((3 * part + kind) as f64 * 0.618_034).fract() - 0.5;
            laws[kind](rate * spread.powf(scatter))
        };
        net = net
            .transition(go(&up, &down).delay(delay(0, 0.1)?))
            .transition(go(&down, &busy).input(&crew, 1).delay(delay(1, 10.0)?))
            .transition(go(&busy, &up).output(&crew, 1).delay(delay(2, 1.0)?))
            .symbolic_place(up, 1)
            .symbolic_place(down, 0)
            .symbolic_place(busy, 0);
    }
    Ok(net.build()?)
}

/// Times studies of one run. One element of throughput is one firing.
fn bench_firings(criterion: &mut Criterion) -> Result<()> {
    let (markov, at_once): (Law, Law) =
        (Distribution::exponential, |_| Distribution::constant(0.0));
    let (continuous, stepped) = (
        Net::builder().continuous(),
        Net::builder().step_length(0.01),
    );
    let mut group = criterion.benchmark_group("firing");
    let (all, prompt) = (usize::MAX, [WEARING, at_once, WEARING]);
    let gamma: Law = |rate| Distribution::gamma(2.0, 0.5 / rate);
    for (name, clock, sharing, laws, spread) in [
        ("exponential", &continuous, all, [markov; 3], 1.0),
        ("exponential-unlike", &continuous, all, [markov; 3], 4.0),
        ("exponential-crews", &continuous, 4, [markov; 3], 1.0),
        ("weibull", &continuous, all, prompt, 1.0),
        ("weibull-prompt-crews", &continuous, 4, prompt, 1.0),
        ("weibull-crews", &continuous, 4, [WEARING; 3], 1.0),
        ("weibull-start", &continuous, all, [WEARING; 3], 1.0),
        ("weibull-unlike", &continuous, all, [WEARING; 3], 4.0),
        ("gamma-start", &continuous, all, [gamma; 3], 1.0),
        ("stepped-crews", &stepped, 4, [markov; 3], 1.0),
        ("stepped", &stepped, all, [markov; 3], 1.0),
    ] {
        for parts in [4, 334] {
            let net = workshop(clock.clone(), parts, sharing, laws, spread)?;
            let study = Study::new(&net).horizon(10_000.0);
            group.throughput(Throughput::Elements(study.run(0..1)?.firings()));
            group.bench_function(format!("{name}/{}", 3 * parts), |b| {
                b.iter(|| study.run(0..1));
            });
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let criterion = &mut Criterion::default().configure_from_args();
    let expert_system = bundled("expert-system")?;
    bench(criterion, "expert-system/1e3", &expert_system, 1_000, 25);
    bench(criterion, "expert-system/1e5", &expert_system, 100_000, 25);
    bench(
        criterion,
        "one-transition",
        &bundled("one-transition")?,
        1_000,
        3,
    );

    // Affine dynamics would stay in closed form and use no particles.
    let by_text = || Dynamics::new().next("x", "0.9 * abs(x) + w");
    let by_closure = Dynamics::new().next("x", |p: &Point| 0.9 * p.variables[0].abs() + p.draws[0]);
    for (name, dynamics, guard) in [
        ("dynamics/expression", by_text(), "false"),
        (
            "dynamics/affine",
            Dynamics::new().next("x", "0.9 * x + w"),
            "false",
        ),
        ("dynamics/closure", by_closure, "false"),
        ("guard/variance", by_text(), "variance(p) < 0"),
        ("guard/box", by_text(), "probability(p, x > 1) > 1"),
        (
            "guard/condition",
            by_text(),
            "k > 0 and probability(p, x^2 > 1) > 1",
        ),
        ("guard/entropy", by_text(), "entropy(p) < 0"),
    ] {
        bench(criterion, name, &watched(dynamics, guard)?, 10_000, 100);
    }
    bench_firings(criterion)?;
    criterion.final_summary();
    Ok(())
}
