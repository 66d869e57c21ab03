//! The symbolic subnet: Eq. 1, conflicts and timers.

use nalgebra::DVector;
use particle_density::Distribution;
use ppn_engine::{Net, Run, Transition, TransitionBuilder};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::fixtures::{assert_share, config, history, rng, run};

fn taker(name: &str) -> TransitionBuilder {
    Transition::builder(name).input("token", 1)
}

fn after(delay: f64) -> Distribution {
    Distribution::constant(delay).unwrap()
}

fn rivals(a: TransitionBuilder, b: TransitionBuilder) -> Net {
    let net = Net::builder().symbolic_place("token", 1);
    net.transition(a).transition(b).build().unwrap()
}

const TRIALS: usize = 10_000;

/// How often the first transition of `net` is the first to fire.
fn wins(net: &Net) -> usize {
    let mut rng = rng();
    let first_wins = |_: &usize| {
        let mut run = run(net);
        loop {
            if let [winner] = run.step(&mut rng).unwrap().fired() {
                return *winner == 0;
            }
        }
    };
    (0..TRIALS).filter(first_wins).count()
}

#[test]
fn priority_beats_weight() {
    let net = rivals(taker("a").priority(1), taker("b").weight(1e9));
    assert_eq!(wins(&net), TRIALS);
}

#[test]
fn rivals_win_in_proportion_to_their_weights() {
    let net = rivals(taker("a"), taker("b").weight(3.0));
    assert_share(wins(&net), TRIALS, 0.25);
}

#[test]
fn losing_one_conflict_gives_no_advantage_in_the_next() {
    let looping = |name| taker(name).output("token", 1);
    let net = rivals(looping("a"), looping("b").weight(3.0));
    let wins = history(&net, TRIALS)
        .iter()
        .filter(|fired| *fired == "a")
        .count();
    assert_share(wins, TRIALS, 0.25);
}

#[test]
fn the_shorter_delay_wins_a_race_even_within_one_step() {
    let at_rate = |name, rate| taker(name).delay(Distribution::exponential(rate).unwrap());
    let net = rivals(at_rate("a", 1.0), at_rate("b", 4.0));
    assert_share(wins(&net), TRIALS, 0.2);
}

#[test]
fn a_delay_is_rounded_up_to_whole_steps_but_not_by_rounding_error() {
    for (delay, step, steps) in [
        (0.0, 1.0, 0),
        (1e-30, 1.0, 1),
        (0.3, 0.1, 3),
        (0.1 + 0.2, 0.1, 3),
        (0.07, 0.01, 7),
        (0.31, 0.1, 4),
        (5.0, 1.0 / 3.0, 15),
    ] {
        let net = Net::builder().step_length(step).symbolic_place("token", 1);
        let net = net
            .transition(taker("a").delay(after(delay)))
            .build()
            .unwrap();
        let fired = history(&net, 20).iter().position(|fired| fired == "a");
        assert_eq!(fired, Some(steps), "{delay} on a step of {step}");
    }
}

#[test]
fn decimal_steps_end_at_decimal_times() {
    let net = Net::builder().step_length(0.3).symbolic_place("token", 1);
    let net = net
        .transition(taker("a").guard("t >= 0.9"))
        .build()
        .unwrap();
    assert_eq!(history(&net, 4), ["", "", "", "a"]);
    assert_eq!([0.89, 0.9, 2.1].map(|t| net.steps_within(t)), [2, 3, 7]);
}

#[test]
fn a_timer_starts_afresh_after_firing_or_being_disabled() {
    let net = Net::builder().symbolic_place("token", 2);
    let net = net.transition(taker("a").delay(after(2.0)).guard("k != 1"));
    assert_eq!(
        history(&net.build().unwrap(), 8),
        ["", "", "", "", "a", "", "", "a"]
    );
}

#[test]
fn asking_what_fires_does_not_change_it() {
    let looping = |name| taker(name).output("token", 1);
    let net = rivals(looping("a"), looping("b"));
    let (mut run, mut rng) = (run(&net), rng());
    for expected in history(&net, 50) {
        let chosen = run.firing(&mut rng).unwrap().to_vec();
        assert_eq!(net.transitions()[chosen[0]].name(), expected);
        assert_eq!(run.step(&mut rng).unwrap().fired(), chosen);
    }
}

#[test]
fn overflow_names_the_place_and_the_step_and_ends_the_run() {
    let net = Net::builder().symbolic_place("heap", u64::MAX - 1);
    let net = net
        .transition(Transition::builder("add").output("heap", 1))
        .build()
        .unwrap();
    let (mut run, mut rng) = (run(&net), rng());
    run.step(&mut rng).unwrap();
    let error = run.step(&mut rng).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("step 1: the output `heap` of transition `add`")
    );
    assert_eq!(run.step(&mut rng).unwrap_err(), error);
}

#[test]
fn nets_and_runs_can_cross_threads() {
    let net = rivals(taker("a").priority(1), taker("b"));
    let mut run: Run<'_> = run(&net);
    let step = move || run.step(&mut rng()).unwrap().fired().to_vec();
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(step).join().unwrap()),
        [0]
    );
}

const PLACES: usize = 4;

/// The weights of a transition's input, output and inhibitor arcs to each place, and its priority.
type Row = (Vec<[u32; 3]>, i32);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let weight = |absent| prop_oneof![absent => Just(0), 2 => 1..=3_u32];
    vec(
        (vec([weight(3), weight(3), weight(20)], PLACES), 0..2),
        1..7,
    )
}

fn build(tokens: &[u64], rows: &[Row]) -> Net {
    let mut net = Net::builder();
    for (j, &tokens) in tokens.iter().enumerate() {
        net = net.symbolic_place(format!("s{j}"), tokens);
    }
    for (i, (arcs, priority)) in rows.iter().enumerate() {
        let mut transition = Transition::builder(format!("t{i}")).priority(*priority);
        for (j, weights) in arcs.iter().enumerate() {
            let adders = [
                TransitionBuilder::input,
                TransitionBuilder::output,
                TransitionBuilder::inhibitor,
            ];
            for (add, &weight) in adders
                .iter()
                .zip(weights)
                .filter(|(_, weight)| **weight > 0)
            {
                transition = add(transition, format!("s{j}"), weight);
            }
        }
        net = net.transition(transition);
    }
    net.build().unwrap()
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn tokens_follow_the_state_equation(tokens in vec(0..5_u64, PLACES), rows in rows()) {
        let net = build(&tokens, &rows);
        let incidence = net.symbolic_incidence().matrix();
        let (mut run, mut rng) = (run(&net), rng());
        let mut expected = DVector::from_iterator(PLACES, tokens.iter().map(|n| n.cast_signed()));
        for _ in 0..10 {
            let fired = run.step(&mut rng).unwrap().fired();
            let u = DVector::from_fn(rows.len(), |i, _| i64::from(fired.contains(&i)));
            expected += incidence.transpose() * u;
            prop_assert!(expected.min() >= 0);
            let tokens = run.marking().symbolic().iter().map(|n| n.cast_signed());
            prop_assert_eq!(&DVector::from_iterator(PLACES, tokens), &expected);
        }
    }

    #[test]
    fn an_enabled_transition_fires_unless_a_rival_as_strong_took_its_tokens(
        tokens in vec(0..5_u64, PLACES),
        rows in rows(),
    ) {
        let net = build(&tokens, &rows);
        let fired = run(&net).firing(&mut rng()).unwrap().to_vec();
        let taken = |j: usize, priority| -> u64 {
            let strong = fired.iter().filter(|&&i| rows[i].1 >= priority);
            strong.map(|&i| u64::from(rows[i].0[j][0])).sum()
        };
        prop_assert!((0..PLACES).all(|j| taken(j, 0) <= tokens[j]));
        for (i, (arcs, priority)) in rows.iter().enumerate() {
            let inhibited = (0..PLACES).any(|j| (1..=tokens[j]).contains(&arcs[j][2].into()));
            let starved =
                (0..PLACES).any(|j| taken(j, *priority) + u64::from(arcs[j][0]) > tokens[j]);
            let is_right = if fired.contains(&i) {
                !inhibited
            } else {
                inhibited || starved
            };
            prop_assert!(is_right, "transition {}", i);
        }
    }
}
