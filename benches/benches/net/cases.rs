//! What is timed.

use std::hint::black_box;

use ppn_engine::{Distribution, Life, Net, Reach, Run, Search, Study, rng};
use ppn_engine::{Dynamics, Point, Transition, TransitionBuilder};

use crate::shapes::{AT_ONCE, FIXED, Law, MARKOV, Result, WEARING};
use crate::shapes::{crowd, fork, hub, rings, walks, workshop};

/// Takes the name of a case, and work that gives the number of its elements.
pub(crate) type Bench<'a> = &'a mut dyn FnMut(String, &mut dyn FnMut() -> Result<u64>);

/// Dynamics that stay in closed form, and dynamics that move particles.
const AFFINE: &str = "0.9 * X + W";
const BENT: &str = "0.9 * abs(X) + W";

/// Times whole runs from the initial marking, so that setting up is paid for too.
pub(crate) fn steps(bench: Bench<'_>, name: &str, net: &Net, particles: usize, steps: u64) {
    bench(format!("step/{name}"), &mut || {
        let rng = &mut rng(0);
        let mut run = Run::new(net, particles, rng)?;
        (0..steps).try_for_each(|_| run.step(rng).map(drop))?;
        Ok(steps)
    });
}

/// An element is a step.
pub(crate) fn densities(bench: Bench<'_>) -> Result<()> {
    let watch = |i, guard| Transition::builder(format!("watch {i}")).guard(guard);
    for (name, guard) in [
        ("variance", "variance(p0) < 0"),
        ("box", "probability(p0, x0 > 1) > 1"),
        ("condition", "k > 0 and probability(p0, x0^2 > 1) > 1"),
        ("entropy", "entropy(p0) < 0"),
    ] {
        let net = walks(1, 1, BENT)?.transition(watch(0, guard)).build()?;
        steps(bench, &format!("guard/{name}"), &net, 10_000, 20);
    }
    let closure = |p: &Point| 0.9 * p.variables[0].abs() + p.draws[0];
    let unit = Distribution::normal(0.0, 1.0)?;
    let moving = Dynamics::new().draw("w", unit.clone()).next("x", closure);
    let net = Net::builder().variables(["x"]).dynamics("d", moving);
    let net = net.dynamic_place("p", unit, "d").build()?;
    steps(bench, "closure", &net, 10_000, 50);
    for n in [1, 100, 1000] {
        let mut net = walks(1, 3, BENT)?;
        for i in 0..n {
            net = net.transition(watch(i, "mean(p0, x0) + variance(p0, x1) < 0"));
        }
        steps(bench, &format!("guards/{n}"), &net.build()?, 10_000, 10);
    }
    for (name, next) in [("affine", AFFINE), ("particles", BENT)] {
        for (places, variables) in [(1, 1), (100, 1), (1000, 1), (1, 10), (1, 30), (1, 100)] {
            let net = walks(places, variables, next)?.build()?;
            let name = format!("{name}/{places}x{variables}");
            steps(bench, &name, &net, 10_000, if places > 1 { 3 } else { 50 });
        }
    }
    Ok(())
}

/// An element is a reading.
pub(crate) fn readings(bench: Bench<'_>) -> Result<()> {
    for (name, next, sensors, variables) in [
        ("affine", AFFINE, 1, 1),
        ("affine", AFFINE, 300, 1),
        ("affine", AFFINE, 3000, 1),
        ("affine", AFFINE, 1, 30),
        ("particles", BENT, 1, 1),
        ("particles", BENT, 1, 10),
    ] {
        let mut net = walks(1, variables, next)?;
        for column in (0..sensors).map(|i| format!("gauge {i}")) {
            let read = Transition::builder(&column).input("p0", 1);
            net = net.transition(read.reading(column, "x0", Distribution::normal(0.0, 1.0)?));
        }
        let net = net.build()?;
        let name = format!("reading/{name}/{sensors}x{variables}");
        bench(name, &mut || {
            let rng = &mut rng(0);
            let mut run = Run::new(&net, 10_000, rng)?;
            for time in 1..=10 {
                let readings = net.reading_columns().iter().map(|column| (&**column, 1.0));
                run.inspect(time.into(), readings, rng)?;
                run.step(rng)?;
            }
            Ok(10 * sensors)
        });
    }
    Ok(())
}

/// An element is a forecast for the place `health`.
pub(crate) fn life(bench: Bench<'_>, name: &str, net: &Net, limit: &str) -> Result<()> {
    let run = Run::new(net, 10_000, &mut rng(0))?;
    let life = Life::new(net, "health", limit)?;
    bench(format!("life/{name}"), &mut || {
        black_box(life.forecast(run.marking(), [0.05, 0.5, 0.95], &mut rng(0))?);
        Ok(1)
    });
    Ok(())
}

/// An element is a firing, in a study of one run.
pub(crate) fn firings(bench: Bench<'_>) -> Result<()> {
    let continuous = Net::builder().continuous();
    let stepped = Net::builder().step_length(0.01);
    let (all, prompt) = (usize::MAX, [WEARING, AT_ONCE, WEARING]);
    let gamma: Law = |rate| Distribution::gamma(2.0, 0.5 / rate);
    let normal: Law = |rate| Distribution::normal(1.0 / rate, 0.2 / rate);
    for (name, clock, sharing, laws, spread) in [
        ("exponential", &continuous, all, [MARKOV; 3], 1.0),
        ("exponential-unlike", &continuous, all, [MARKOV; 3], 4.0),
        ("exponential-crews", &continuous, 4, [MARKOV; 3], 1.0),
        ("weibull", &continuous, all, prompt, 1.0),
        ("weibull-crews", &continuous, 4, [WEARING; 3], 1.0),
        ("weibull-start", &continuous, all, [WEARING; 3], 1.0),
        ("weibull-unlike", &continuous, all, [WEARING; 3], 4.0),
        ("gamma-start", &continuous, all, [gamma; 3], 1.0),
        ("normal-unlike", &continuous, all, [normal; 3], 4.0),
        ("constant-unlike", &continuous, all, [FIXED; 3], 4.0),
        ("stepped-crews", &stepped, 4, [MARKOV; 3], 1.0),
        ("stepped", &stepped, all, [MARKOV; 3], 1.0),
        ("stepped-unlike", &stepped, all, [WEARING; 3], 4.0),
        ("stepped-prompt", &stepped, all, prompt, 1.0),
    ] {
        for parts in [4, 334] {
            let net = workshop(clock.clone(), parts, sharing, laws, spread)?;
            let study = Study::new(&net).horizon(10_000.0);
            bench(format!("firing/{name}/{}", 3 * parts), &mut || {
                Ok(study.run(0..1)?.firings())
            });
        }
    }
    Ok(())
}

/// An element is a step, in which one transition fires.
pub(crate) fn tokens(bench: Bench<'_>) -> Result<()> {
    let continuous = Net::builder().continuous();
    let (delay, unit) = (WEARING(1.0)?, Distribution::normal(0.0, 1.0)?);
    for n in [10, 1000, 10_000] {
        let ring = |dress: &dyn Fn(u16, TransitionBuilder) -> TransitionBuilder| {
            rings(continuous.clone(), 1, n, dress)
        };
        let guard = |i| format!("tokens(p0_{i}) < 2");
        let still = (0..n).fold(ring(&|_, t| t.delay(delay.clone())), |net, i| {
            net.numerical_place(format!("n{i}"), unit.clone())
        });
        for (name, net) in [
            ("chain", ring(&|_, t| t).build()?),
            ("priorities", ring(&|i, t| t.priority(i.into())).build()?),
            ("token-guards", ring(&|i, t| t.guard(guard(i))).build()?),
            ("numerical-places", still.variables(["x"]).build()?),
            ("fork", fork(continuous.clone(), n)?.build()?),
            ("fork-stepped", fork(Net::builder(), n)?.build()?),
            ("hub", hub(continuous.clone(), n, WEARING)?),
            ("hub-stepped", hub(Net::builder(), n, AT_ONCE)?),
            ("crowd", crowd(10 * u64::from(n))?),
        ] {
            steps(bench, &format!("{name}/{n}"), &net, 2, 30_000);
        }
    }
    Ok(())
}

/// An element is a transition, a run or an edge.
pub(crate) fn structure(bench: Bench<'_>) -> Result<()> {
    let delay = MARKOV(0.1)?;
    let timed = |net, count, n| rings(net, count, n, |_, t| t.delay(delay.clone()));
    for (count, n) in [(1, 10), (10, 1000), (10, 10_000)] {
        let size = count as u64 * u64::from(n);
        let ring = timed(Net::builder().continuous(), count, n);
        let fork = fork(Net::builder(), n)?;
        for (name, net, size) in [("rings", &ring, size), ("fork", &fork, n.into())] {
            bench(format!("build/{name}/{size}"), &mut || {
                Ok(net.clone().build()?.transitions().len() as u64)
            });
        }
        let (net, stepped) = (ring.build()?, timed(Net::builder(), count, n).build()?);
        for (name, net) in [("continuous", &net), ("stepped", &stepped)] {
            bench(format!("event-graph/{name}/{size}"), &mut || {
                black_box(net.event_graph()?);
                Ok(size)
            });
        }
        bench(format!("short-runs/{size}"), &mut || {
            Ok(Study::new(&net).steps(3).run(0..1_000_000 / size)?.runs())
        });
    }
    for n in [10, 300, 3000] {
        let net = timed(Net::builder(), 1, n).build()?;
        bench(format!("incidence/{n}"), &mut || {
            Ok(net.symbolic_incidence().matrix().len() as u64)
        });
    }
    let untimed = |count, n| rings(Net::builder(), count, n, |_, t| t).build();
    let crews = workshop(Net::builder(), 14, usize::MAX, [MARKOV; 3], 1.0)?;
    for (name, net) in [
        ("rings/6x10", untimed(6, 10)?),
        ("rings/3x100", untimed(3, 100)?),
        ("rings/2x1000", untimed(2, 1000)?),
        ("rings/1x50000", untimed(1, 50_000)?),
        ("workshop/14", crews),
        ("hub/10000", hub(Net::builder(), 10_000, MARKOV)?),
        ("fork/10000", fork(Net::builder(), 10_000)?.build()?),
    ] {
        bench(format!("search/{name}"), &mut || {
            let reach = Search::new().budget(1_000_000).explore(&net)?;
            let (Reach::Complete(space) | Reach::Partial(space)) = reach;
            Ok(space.edges)
        });
    }
    Ok(())
}
