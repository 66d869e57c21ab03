//! Steps of plausible nets. One element of throughput is one step.

use criterion::{Criterion, Throughput};
use particle_density::Distribution;
use petriscope::{Example, Model};
use ppn_engine::{Dynamics, Net, Point, Run, Transition};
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

/// Parts that fail, and queue for one repair crew.
fn workshop(parts: usize) -> Result<Net> {
    let mut net = Net::builder().symbolic_place("crew", 1);
    for part in 0..parts {
        let [up, down, busy] = ["up", "down", "busy"].map(|state| format!("{state} {part}"));
        let go = |from: &str, to: &str| Transition::builder(to).input(from, 1).output(to, 1);
        net = net
            .transition(go(&up, &down).delay(Distribution::exponential(0.1)?))
            .transition(go(&down, &busy).input("crew", 1))
            .transition(
                go(&busy, &up)
                    .output("crew", 1)
                    .delay(Distribution::exponential(1.0)?),
            )
            .symbolic_place(up, 1)
            .symbolic_place(down, 0)
            .symbolic_place(busy, 0);
    }
    Ok(net.build()?)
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
    for parts in [4, 400] {
        bench(
            criterion,
            &format!("workshop/{parts}"),
            &workshop(parts)?,
            2,
            1_000,
        );
    }
    criterion.final_summary();
    Ok(())
}
