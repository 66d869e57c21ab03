//! The search against closed forms and against a plain search that has its own firing rule.

use std::assert_matches;
use std::collections::{HashMap, VecDeque};

use ppn_engine::{
    Caveat, Distribution, Marking, Net, NetBuilder, Reach, Search, StateSpace, Transition,
    TransitionBuilder,
};
use rand::RngExt;
use rand_pcg::Pcg64Dxsm;

fn complete(search: Search, net: NetBuilder) -> StateSpace {
    match search.explore(&net.build().unwrap()).unwrap() {
        Reach::Complete(space) => space,
        Reach::Partial(space) => panic!("stopped at {space:?}"),
    }
}

fn counts(space: &StateSpace) -> (u64, u64, u64) {
    (space.states, space.edges, space.deadlocks)
}

fn moving(name: &str, from: &str, to: &str) -> TransitionBuilder {
    Transition::builder(name).input(from, 1).output(to, 1)
}

/// One token that either transition can take.
fn rivals(
    a: fn(TransitionBuilder) -> TransitionBuilder,
    b: fn(TransitionBuilder) -> TransitionBuilder,
) -> NetBuilder {
    Net::builder()
        .symbolic_place("start", 1)
        .symbolic_place("left", 0)
        .symbolic_place("right", 0)
        .transition(a(moving("a", "start", "left")))
        .transition(b(moving("b", "start", "right")))
}

fn successor(net: &Net, transition: &Transition, tokens: &[u64]) -> Option<Vec<u64>> {
    let mut after = tokens.to_vec();
    for arc in &transition.symbolic().inputs {
        after[arc.place] = after[arc.place].checked_sub(arc.weight)?;
    }
    for &place in transition.resets() {
        after[place] = 0;
    }
    for arc in &transition.symbolic().outputs {
        after[arc.place] += arc.weight;
    }
    let mut places = net.symbolic_places().iter().zip(&after);
    let is_allowed = transition
        .tests()
        .iter()
        .all(|a| tokens[a.place] >= a.weight)
        && transition
            .inhibitors()
            .iter()
            .all(|a| tokens[a.place] < a.weight)
        && places.all(|(place, &held)| place.capacity().is_none_or(|most| held <= most));
    is_allowed.then_some(after)
}

fn successors(net: &Net, tokens: &[u64]) -> Vec<Vec<u64>> {
    let rank = |t: &Transition| t.delay().is_none().then(|| t.priority());
    let fire = |t| Some((rank(t), successor(net, t, tokens)?));
    let all: Vec<_> = net.transitions().iter().filter_map(fire).collect();
    let best = all.iter().map(|next| next.0).max();
    let first = all.into_iter().filter(|next| Some(next.0) == best);
    first.map(|next| next.1).collect()
}

/// A few busy places, strewn among idle ones so that a marking spans several words.
fn random_net(rng: &mut Pcg64Dxsm) -> Net {
    let mut net = Net::builder().continuous();
    let idle = [0, 11, 12, 24, 70][rng.random_range(0..5)];
    for place in 0..5 {
        let name = place.to_string();
        net = net
            .symbolic_place(&name, rng.random_range(0..4))
            .capacity(name, rng.random_range(3..9));
        for other in 0..idle {
            net = net.symbolic_place(format!("{place}.{other}"), 0);
        }
    }
    for index in 0..rng.random_range(2..8) {
        let mut t = Transition::builder(index.to_string()).priority(rng.random_range(-1..2));
        for place in (0..5).map(|place: u8| place.to_string()) {
            let weight = rng.random_range(1..3);
            t = match rng.random_range(0..20) {
                0..5 => t.input(&place, weight),
                5 => t.test(&place, weight),
                6 => t.inhibitor(&place, weight + 2),
                7 => t.reset(&place),
                _ => t,
            };
            if rng.random_bool(0.3) {
                t = t.output(place, rng.random_range(1..3));
            }
        }
        if rng.random_bool(0.8) {
            t = t.delay(Distribution::exponential(1.0).unwrap());
        }
        net = net.transition(t);
    }
    net.build().unwrap()
}

#[test]
fn random_nets_agree_with_a_plain_search() {
    let rng = &mut ppn_engine::rng(7);
    let (mut total, mut with_deadlock) = (0, 0);
    for _ in 0..200 {
        let net = random_net(rng);
        let initial: Vec<_> = net.symbolic_places().iter().map(|p| *p.initial()).collect();
        let mut depths = HashMap::from([(initial.clone(), 0)]);
        let mut queue = VecDeque::from([initial.clone()]);
        let (mut edges, mut dead) = (0, Vec::new());
        while let Some(tokens) = queue.pop_front() {
            let (depth, next) = (depths[&tokens], successors(&net, &tokens));
            edges += next.len() as u64;
            dead.extend(next.is_empty().then_some(depth));
            for after in next {
                depths.entry(after).or_insert_with_key(|after| {
                    queue.push_back(after.clone());
                    depth + 1
                });
            }
        }
        let Reach::Complete(space) = Search::new().explore(&net).unwrap() else {
            panic!("capacities bound the net");
        };
        assert_eq!(
            counts(&space),
            (depths.len() as u64, edges, dead.len() as u64)
        );
        assert_eq!(space.caveats, []);
        for (place, &bound) in space.bounds.iter().enumerate() {
            assert_eq!(depths.keys().map(|tokens| tokens[place]).max(), Some(bound));
        }
        let way = space.nearest_deadlock.as_ref().map(|d| d.way.len());
        assert_eq!(way, dead.iter().copied().min());
        if let Some(deadlock) = space.nearest_deadlock {
            let fire = |tokens: Vec<_>, &t: &usize| successor(&net, &net.transitions()[t], &tokens);
            let end = deadlock.way.iter().try_fold(initial, fire).unwrap();
            assert!(end == deadlock.tokens && successors(&net, &end).is_empty());
            with_deadlock += 1;
        }
        total += space.states;
    }
    assert!(
        total > 10_000 && with_deadlock > 20,
        "{total} {with_deadlock}"
    );
}

#[test]
fn independent_rings_multiply() {
    let mut net = Net::builder();
    for (ring, length) in [("a", 300), ("b", 170)] {
        for at in 0..length {
            let [from, to] = [at, (at + 1) % length].map(|at| format!("{ring}{at}"));
            net = net
                .symbolic_place(&from, u64::from(at == 0))
                .transition(moving(&from, &from, &to));
        }
    }
    assert_eq!(counts(&complete(Search::new(), net)), (51_000, 102_000, 0));
}

#[test]
fn a_limit_that_is_just_enough_gives_a_full_count() {
    let net = Net::builder().symbolic_place("p", 9);
    let net = net.transition(Transition::builder("t").input("p", 1));
    assert_eq!(complete(Search::new().budget(10), net.clone()).states, 10);
    for limit in [0, 9] {
        let reach = Search::new()
            .budget(limit)
            .explore(&net.clone().build().unwrap());
        assert_matches!(reach, Ok(Reach::Partial(space)) if space.states > limit as u64);
    }
}

#[test]
fn tokens_use_all_64_bits_and_then_overflow_by_name() {
    let net = Net::builder().symbolic_place("p", 1).symbolic_place("q", 0);
    let pour = |t: TransitionBuilder| t.output("q", 2_f64.powi(53));
    let net = net
        .transition(pour(Transition::builder("pour")))
        .build()
        .unwrap();
    let error = Search::new().explore(&net).unwrap_err().to_string();
    assert!(
        error.starts_with("step 2047: the output `q` of transition `pour`"),
        "{error}"
    );
}

#[test]
fn priorities_bar_only_on_the_continuous_clock() {
    let net = || rivals(|t| t.priority(1), |t| t);
    let timed = complete(Search::new(), net().continuous());
    assert_eq!(
        (timed.states, timed.unfired, timed.caveats),
        (2, vec![1], vec![])
    );
    let untimed = complete(Search::new().untimed(), net().continuous());
    assert_eq!((untimed.states, untimed.caveats), (3, vec![]));
    let stepped = complete(Search::new(), net());
    assert_eq!(
        (stepped.states, stepped.caveats),
        (3, vec![Caveat::Priority(1)])
    );
}

#[test]
fn only_a_guard_that_surely_holds_bars_a_rival() {
    let search = |net: NetBuilder| {
        let space = complete(Search::new(), net.continuous());
        (space.unfired, space.caveats)
    };
    let holds = rivals(
        |t| t.priority(1).guard("t > 5 or tokens(start) == 1"),
        |t| t,
    );
    assert_eq!(search(holds), (vec![1], vec![]));
    let fails = rivals(|t| t.priority(1).guard("t > 5 and tokens(left) > 0"), |t| t);
    assert_eq!(search(fails), (vec![0], vec![]));
    let open = rivals(|t| t.priority(1).guard("tokens(start) > k"), |t| t);
    assert_eq!(search(open), (vec![], vec![Caveat::Guard(0)]));
    let closure = rivals(|t| t.priority(1).guard(|_: &Marking<'_>| true), |t| t);
    assert_eq!(search(closure), (vec![], vec![Caveat::Guard(0)]));
}

#[test]
fn a_guard_that_is_nan_is_an_error() {
    let net = rivals(|t| t.guard("0 / tokens(left) > 1"), |t| t)
        .build()
        .unwrap();
    let error = Search::new().explore(&net).unwrap_err().to_string();
    assert!(
        error.starts_with("step 0: the guard of transition `a`"),
        "{error}"
    );
}

#[test]
fn bounded_delays_and_densities_make_an_over_approximation() {
    let net = rivals(
        |t| t.delay(Distribution::uniform(1.0, 2.0).unwrap()),
        |t| t.input("x", 1).region("v > 9"),
    );
    let net = net
        .variables(["v"])
        .numerical_place("x", Distribution::uniform(0.0, 1.0).unwrap())
        .transition(Transition::builder("idle").input("x", 1));
    let space = complete(Search::new(), net);
    assert_eq!(counts(&space), (3, 2, 2));
    assert_eq!(space.caveats, [Caveat::Density(1), Caveat::Delay(0)]);
}

#[test]
fn a_priority_that_wins_the_room_is_a_caveat() {
    let fill = |name| Transition::builder(name).input(name, 1).output("bin", 1);
    let net = Net::builder()
        .symbolic_place("a", 1)
        .symbolic_place("b", 1)
        .symbolic_place("bin", 0)
        .capacity("bin", 1)
        .transition(fill("a").priority(1))
        .transition(fill("b"));
    assert_eq!(complete(Search::new(), net).caveats, [Caveat::Priority(1)]);
}

#[test]
fn a_transition_that_waits_for_readings_may_or_may_not_fire() {
    fn unit() -> ppn_engine::Distribution {
        ppn_engine::Distribution::normal(0.0, 1.0).unwrap()
    }
    let net = rivals(|t| t.input("p", 1).reading("depth", "x", unit()), |t| t);
    let net = net.variables(["x"]).numerical_place("p", unit());
    let space = complete(Search::new(), net);
    assert_eq!((space.states, space.caveats), (3, vec![Caveat::Density(0)]));
}

#[test]
fn a_delay_that_can_end_at_any_moment_is_no_caveat() {
    let timed = |t: TransitionBuilder| t.delay(Distribution::exponential(1.0).unwrap());
    let net = rivals(timed, timed).continuous();
    assert_eq!(complete(Search::new(), net).caveats, []);
}
