//! Input at and past the limits is handled or refused, without a giant allocation.

use std::assert_matches;

use ppn_engine::{Distribution, Dynamics, Ending, Error, Fault, Net, NetBuilder, Reach, Search};
use ppn_engine::{MAX_TERMS, MAX_VARIABLES, Run, Servers, Transition, TransitionBuilder};

use crate::fixtures::{assert_close, moments, normal, rng, run, run_for, study};

const TRILLION: u64 = 1_000_000_000_000;

fn heap(builder: NetBuilder, serve: impl FnOnce(TransitionBuilder) -> TransitionBuilder) -> Net {
    let take = Transition::builder("take").input("heap", 1);
    let net = builder.symbolic_place("heap", TRILLION);
    net.transition(serve(take)).build().unwrap()
}

fn cause(error: Error) -> Fault {
    match error {
        Error::Build { cause, .. } | Error::Step { cause, .. } => cause,
        other => panic!("{other}"),
    }
}

#[test]
fn a_trillion_tokens_are_counted_and_not_stored() {
    let wearing = || Distribution::weibull(2.0, 1.0).unwrap();
    for builder in [Net::builder(), Net::builder().continuous()] {
        let one = heap(builder.clone(), |t| t.delay(wearing()));
        assert!(run_for(&one, 20).marking().symbolic()[0] < TRILLION);
        let Reach::Partial(space) = Search::new().budget(100).explore(&one).unwrap() else {
            panic!("the search cannot be complete");
        };
        assert_eq!(space.bounds, [TRILLION]);

        let all = heap(builder.clone(), |t| {
            t.delay(wearing()).servers(Servers::Infinite)
        });
        let error = run(&all).step(&mut rng()).unwrap_err();
        assert_matches!(cause(error), Fault::Crowd { .. });

        let error = heap(builder, |t| t.output("heap", 1))
            .event_graph()
            .unwrap_err();
        assert!(error.to_string().contains("2^32 tokens"), "{error}");
    }
    let decay = |t: TransitionBuilder| t.delay(Distribution::exponential(1.0).unwrap());
    let net = heap(Net::builder().continuous(), |t| {
        decay(t).servers(Servers::Infinite)
    });
    let summary = study(&net).steps(100).run(0..100).unwrap();
    assert_close(summary.throughput(0), TRILLION as f64);
}

#[test]
fn a_vast_horizon_gives_no_figure_that_is_not_a_number() {
    let drain = Transition::builder("drain").input("once", 1);
    let net = Net::builder().continuous().symbolic_place("once", 1);
    let net = net.symbolic_place("heap", TRILLION).transition(drain);
    let net = net.build().unwrap();
    let summary = study(&net).horizon(1e300).run(0..3).unwrap();
    assert_eq!(summary.count(Ending::Deadlock), 3);
    assert_eq!(summary.mean_tokens(0).unwrap().mean, 0.0);
    assert_eq!(summary.mean_tokens(1), None);
}

#[test]
fn the_particles_of_all_places_count_together() {
    let add = |net: NetBuilder, i| net.numerical_place(format!("p{i}"), normal(0.0, 1.0));
    let net = (0..1000).fold(Net::builder().variables(["x"]), add);
    let (net, limit) = (net.build().unwrap(), 100_000);
    assert!(Run::new(&net, limit, &mut rng()).is_ok());
    for found in [limit + 1, usize::MAX] {
        let expected = Error::Particles { found, limit };
        assert_eq!(Run::new(&net, found, &mut rng()).unwrap_err(), expected);
        assert_eq!(study(&net).particles(found).run(0..9), Err(expected));
    }
}

#[test]
fn variables_and_terms_are_allowed_up_to_their_limits() {
    let wide = |n| Net::builder().variables((0..n).map(|j| format!("x{j}")));
    assert!(wide(MAX_VARIABLES).build().is_ok());
    // Written out, the last term would have 2ⁿ operations.
    let doubling = |n: usize| {
        let start = Dynamics::new().term("a0", "x + 1");
        let double = |d: Dynamics, i| d.term(format!("a{i}"), format!("(a{0} + a{0}) / 2", i - 1));
        let dynamics = (1..n).fold(start, double).next("x", format!("a{}", n - 1));
        let net = Net::builder().variables(["x"]).dynamics("d", dynamics);
        net.dynamic_place("p", normal(0.0, 1.0), "d")
    };
    let net = doubling(MAX_TERMS).build().unwrap();
    assert_eq!(
        moments(&run_for(&net, 2).marking().numerical()[0]),
        (2.0, 1.0)
    );
    for net in [wide(MAX_VARIABLES + 1), doubling(MAX_TERMS + 1)] {
        let cause = cause(net.build().unwrap_err());
        assert_matches!(cause, Fault::TooMany { found, limit, .. } if found == limit + 1);
    }
}

#[test]
fn long_flat_expressions_are_evaluated_and_deep_or_endless_ones_refused() {
    let net = Net::builder().symbolic_place("p", 3).build().unwrap();
    let holds = |text: String| {
        let condition = net.condition(text)?;
        run(&net).marking().satisfies(&condition, &mut rng())
    };
    for n in [65, 66, 1001] {
        let calls = "tokens(p), ".repeat(n);
        for text in [
            format!("1{} == 1 + {n}", " + tokens(p) - 2".repeat(n)),
            format!("{} == -3 * {n}", "-tokens(p)".repeat(n)),
            format!("not ({}k > 0)", "k == 0 and ".repeat(n)),
            format!("{}k == 0", "k > 0 or ".repeat(n)),
            format!("min({calls}2) + max({calls}7) == 9"),
        ] {
            assert_eq!(holds(text), Ok(true));
        }
    }
    for (text, words) in [
        ("not ".repeat(100_000) + "true", "deep"),
        ("k / ".repeat(1000) + "k > 0", "deep"),
        ("true".to_owned() + &" ".repeat(1_000_000), "long"),
    ] {
        assert!(holds(text).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_wide_join_waits_for_its_last_branch_in_any_order() {
    const BRANCHES: u32 = 100;
    for (mut net, stride) in [(Net::builder(), 37), (Net::builder().continuous(), 99)] {
        let mut fork = Transition::builder("fork").input("start", 1);
        let mut join = Transition::builder("join").output("start", 1);
        for i in 0..BRANCHES {
            let [open, done] = ["open", "done"].map(|state| format!("{state} {i}"));
            (fork, join) = (fork.output(&open, 1), join.input(&done, 1));
            let delay = Distribution::constant((1 + i * stride % BRANCHES).into()).unwrap();
            let work = Transition::builder(&open).input(&open, 1).output(&done, 1);
            net = net.transition(work.delay(delay));
            net = net.symbolic_place(open, 0).symbolic_place(done, 0);
        }
        let net = net.symbolic_place("start", 1).transition(fork);
        let net = net.transition(join).build().unwrap();
        // On the stepped clock the fork, the work and the join each take a step.
        let round = f64::from(BRANCHES) + 3.0 * net.step_length();
        let summary = study(&net).horizon(3.0 * round).run(0..1).unwrap();
        let joins = summary.throughput(net.transitions().len() - 1).unwrap();
        assert!((joins.mean * round - 1.0).abs() < 1e-12, "{joins:?}");
    }
}
