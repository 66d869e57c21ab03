//! Runs of a net against the max-plus recursion of its event graph.

use maxplus_core::{EventGraph, MaxPlus};
use ppn_engine::{Distribution, Net, NetBuilder, Run, Servers, Transition, TransitionBuilder};
use rand::RngExt;
use rand_pcg::Pcg64Dxsm;

/// A ring with chords. Places that lead back hold tokens, so it is live.
fn random_net(
    mut net: NetBuilder,
    rng: &mut Pcg64Dxsm,
    time: impl Fn(TransitionBuilder, &mut Pcg64Dxsm) -> (TransitionBuilder, bool),
) -> Net {
    let count = rng.random_range(2..6);
    let timed = (0..count).map(|index: usize| time(Transition::builder(index.to_string()), rng));
    let (mut transitions, has_one_server): (Vec<_>, Vec<_>) = timed.unzip();
    for index in 0..count + 3 {
        let (from, to) = if index < count {
            (index, (index + 1) % count)
        } else {
            (rng.random_range(0..count), rng.random_range(0..count))
        };
        let (place, tokens) = (
            format!("p{index}"),
            rng.random_range(0..2) + u64::from(to <= from),
        );
        net = net.symbolic_place(&place, tokens);
        if has_one_server[from] && rng.random_bool(0.3) {
            net = net.capacity(&place, tokens + 1);
        }
        transitions[from] = transitions[from].clone().output(&place, 1);
        transitions[to] = transitions[to].clone().input(place, 1);
    }
    let net = transitions.into_iter().fold(net, NetBuilder::transition);
    net.build().unwrap()
}

/// When the first transition completes each of its first firings.
fn run(net: &Net, firings: usize, rng: &mut Pcg64Dxsm) -> Vec<f64> {
    let (mut run, mut times) = (Run::new(net, 2, rng).unwrap(), Vec::new());
    while times.len() < firings {
        assert!(!run.marking().is_dead());
        if run.step(rng).unwrap().fired().contains(&0) {
            times.push(run.marking().tick().t);
        }
    }
    times
}

/// The same, by to(k) = max of delay + from(k − tokens).
fn recursion(graph: &EventGraph<Distribution>, firings: usize, rng: &mut Pcg64Dxsm) -> Vec<f64> {
    let mut times = vec![vec![0.0; firings]; graph.events().len()];
    for k in 0..firings {
        for &event in graph.firing_order() {
            for place in graph.incoming(event) {
                let earlier = k.checked_sub(place.tokens as usize);
                let ready = earlier.map_or(0.0, |k| times[place.from][k]) + place.delay.sample(rng);
                times[event][k] = f64::max(times[event][k], ready);
            }
        }
    }
    times.swap_remove(0)
}

fn cycle_time(graph: &EventGraph<Distribution>) -> f64 {
    let means = graph.map(|delay| MaxPlus::new(delay.mean()).unwrap());
    means.steady_state().unwrap().cycle_time().unwrap()
}

#[test]
fn with_constant_delays_a_run_keeps_the_graphs_times_and_its_cycle_time() {
    let rng = &mut ppn_engine::rng(1);
    for case in 0..120 {
        let is_continuous = case % 2 == 0;
        let clock = Net::builder().step_length(0.5);
        let clock = if is_continuous {
            clock.continuous()
        } else {
            clock
        };
        let net = random_net(clock, rng, |transition, rng| {
            let delay = Distribution::constant(f64::from(rng.random_range(1..20)) / 4.0).unwrap();
            let choices = [Servers::Finite(1), Servers::Finite(2), Servers::Infinite];
            let choice = rng.random_range(0..if is_continuous { 3 } else { 1 });
            (
                transition.delay(delay).servers(choices[choice]),
                choice == 0,
            )
        });
        let graph = net.event_graph().unwrap();
        let times = run(&net, 1000, rng);
        assert_eq!(times, recursion(&graph, 1000, rng), "case {case}");
        // 840 firings are whole periods of any circuit with up to 8 tokens.
        let pace = (times[999] - times[159]) / 840.0;
        assert!((pace - cycle_time(&graph)).abs() < 1e-9, "case {case}");
    }
}

#[test]
fn with_random_delays_a_run_has_the_graphs_throughput() {
    let rng = &mut ppn_engine::rng(2);
    for case in 0..8 {
        let clock = [Net::builder(), Net::builder().continuous()][case % 2].clone();
        let net = random_net(clock, rng, |transition, rng| {
            let delay = match rng.random_range(0..3) {
                0 => Distribution::uniform(0.0, 4.0),
                1 => Distribution::exponential(0.5),
                _ => Distribution::gamma(2.0, 1.0),
            };
            (transition.delay(delay.unwrap()), true)
        });
        let graph = net.event_graph().unwrap();
        let paces = (0..50).map(|_| [run(&net, 200, rng), recursion(&graph, 200, rng)]);
        let paces: Vec<_> = paces
            .map(|both| both.map(|times| times[199] / 200.0))
            .collect();
        let mean = |of: &dyn Fn(&[f64; 2]) -> f64| paces.iter().map(of).sum::<f64>() / 50.0;
        let gap = mean(&|[a, b]| a - b);
        let error = (mean(&|[a, b]| (a - b - gap).powi(2)) / 49.0).sqrt();
        assert!(gap.abs() < 4.0 * error, "case {case}: {gap} ± {error}");
        assert!(mean(&|[a, _]| *a) > cycle_time(&graph) - 4.0 * error);
    }
}

#[test]
fn a_net_that_is_no_event_graph_has_a_witness() {
    let t = Transition::builder;
    let witness = |tokens, extra: TransitionBuilder| {
        let net = Net::builder()
            .symbolic_place("p", tokens)
            .symbolic_place("q", 0)
            .transition(t("a").input("p", 1).output("p", 1))
            .transition(extra);
        net.build().unwrap().event_graph().unwrap_err().to_string()
    };
    for (extra, expected) in [
        (t("b").input("p", 1), "`a` and `b` both take from place `p`"),
        (t("b").output("p", 1), "`a` and `b` both fill place `p`"),
        (t("b").input("q", 1), "place `q` is never refilled"),
        (
            t("b").output("q", 2),
            "transition `b` has an arc whose weight is not 1",
        ),
        (
            t("b").inhibitor("p", 1),
            "transition `b` has an inhibitor arc",
        ),
        (t("b").test("p", 1), "transition `b` has a test arc"),
        (t("b").reset("p"), "transition `b` has a reset arc"),
        (t("b").guard("t > 1"), "transition `b` has a guard"),
    ] {
        assert_eq!(witness(1, extra), expected);
    }
    assert!(witness(0, t("b")).starts_with("the cycle a → a holds no token"));
}

#[test]
fn the_spread_of_one_delay_and_that_of_all_have_their_own_limits() {
    let graph = |spreads: Vec<u32>| {
        let mut net = Net::builder();
        for (index, spread) in spreads.into_iter().enumerate() {
            let delay = Distribution::weighted_empirical(&[0.0, spread.into()], &[1.0; 2]);
            net = net.transition(Transition::builder(index.to_string()).delay(delay.unwrap()));
        }
        let graph = net.build().unwrap().event_graph();
        graph.map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(graph(vec![100_000; 101]), Ok(()));
    let one = graph(vec![100_001]).unwrap_err();
    assert!(one.contains("`0` has a delay that spreads"), "{one}");
    let all = graph((99_900..=100_000).collect()).unwrap_err();
    assert!(all.contains("`100` takes the different delays"), "{all}");
}
