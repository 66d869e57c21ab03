//! Many delays that wait for one crew, against closed forms and against each delay drawn singly.

use ppn_engine::{Distribution, Mean, Net, NetBuilder, Run, Transition};

use crate::fixtures::{assert_share, rng, study};

const KINDS: u8 = 40;

/// The delay of each kind of job, by its share of the way from the first kind to the last.
type Laws = fn(f64) -> Result<Distribution, particle_density::Error>;

/// Jobs come and are cancelled, and their kinds and a break compete for the `crews`. Every fifth
/// kind also needs the one tool. A guard that always holds keeps a transition from being drawn
/// along with others.
fn workshop(clock: NetBuilder, laws: Laws, crews: u64, is_guarded: bool) -> Net {
    let after = |name: String, rate| {
        Transition::builder(name).delay(Distribution::exponential(rate).unwrap())
    };
    let pause = Transition::builder("pause").delay(laws(0.0).unwrap());
    let mut net = clock
        .symbolic_place("free", crews)
        .symbolic_place("busy", 0)
        .symbolic_place("tool", 1)
        .transition(pause.input("free", 1).output("busy", 1).weight(9.0))
        .transition(after("end".into(), 3.0).input("busy", 1).output("free", 1));
    for kind in 0..KINDS {
        let (jobs, law) = (
            format!("jobs {kind}"),
            laws(f64::from(kind) / f64::from(KINDS)),
        );
        let mut begin = Transition::builder(format!("begin {kind}")).delay(law.unwrap());
        if is_guarded {
            begin = begin.guard("true");
        }
        if kind % 5 == 1 {
            begin = begin.input("tool", 1).output("tool", 1);
        }
        net = net
            .transition(begin.input(&jobs, 1).input("free", 1).output("busy", 1))
            .transition(
                after(format!("come {kind}"), 0.4)
                    .output(&jobs, 1)
                    .inhibitor(&jobs, 1),
            )
            .transition(
                after(format!("cancel {kind}"), 0.2)
                    .reset(&jobs)
                    .test(&jobs, 1),
            )
            .symbolic_place(jobs, u64::from(kind % 3 > 0));
    }
    net.build().unwrap()
}

fn clocks() -> [NetBuilder; 2] {
    [
        Net::builder().continuous(),
        Net::builder().step_length(0.25),
    ]
}

#[test]
fn drawing_only_the_first_delays_changes_no_average() {
    let laws: [Laws; 5] = [
        |_| Distribution::weibull(3.0, 1.0),
        |_| Distribution::constant(0.4),
        |_| Distribution::constant(0.0),
        |share| Distribution::uniform(0.2 * share, 1.0 + share),
        |share| Distribution::normal(0.5 + share, 0.4),
    ];
    let cases = laws.into_iter().flat_map(|laws| [(laws, 1), (laws, 4)]);
    for (clock, (laws, crews)) in cases.flat_map(|case| clocks().map(|clock| (clock, case))) {
        let [together, singly] = [false, true].map(|is_guarded| {
            let net = workshop(clock.clone(), laws, crews, is_guarded);
            let summary = study(&net).horizon(15.0).run(0..150).unwrap();
            let tokens = (0..6).map(|place| summary.mean_tokens(place));
            let rates = [0, 1, 2, 5, 29].map(|transition| summary.throughput(transition));
            tokens.chain(rates).flatten().collect::<Vec<_>>()
        });
        let error = |estimate: &Mean| (estimate.interval.unwrap().1 - estimate.mean) / 2.0;
        for (a, b) in together.iter().zip(&singly) {
            let tolerance = 5.0 * error(a).hypot(error(b)) + 1e-9;
            assert!((a.mean - b.mean).abs() <= tolerance, "{a:?} and {b:?}");
        }
    }
}

/// Each kind has one job, and takes one of the `prizes` for it.
fn race(clock: NetBuilder, laws: Laws, prizes: u64) -> Net {
    let add = |net: NetBuilder, kind: u8| {
        let (job, law) = (kind.to_string(), laws(f64::from(kind) / f64::from(KINDS)));
        let take = Transition::builder(&job).input(&job, 1).input("prize", 1);
        net.transition(take.delay(law.unwrap()))
            .symbolic_place(job, 1)
    };
    let net = (0..KINDS).fold(clock.symbolic_place("prize", prizes), add);
    net.build().unwrap()
}

/// The transitions that are the first to fire.
fn winners(net: &Net, rng: &mut impl rand::Rng) -> Vec<usize> {
    let mut run = Run::new(net, 2, rng).unwrap();
    while run.firing(rng).unwrap().is_empty() {
        run.step(rng).unwrap();
    }
    run.firing(rng).unwrap().to_vec()
}

#[test]
fn unlike_weibull_delays_of_one_shape_win_in_proportion_to_their_hazards() {
    const TRIALS: usize = 6000;
    let laws: Laws = |share| Distribution::weibull(2.0, 0.6 + 1.5 * share);
    let hazard = |kind: u8| (0.6 + 1.5 * f64::from(kind) / f64::from(KINDS)).powi(-2);
    let quick = (0..10).map(hazard).sum::<f64>() / (0..KINDS).map(hazard).sum::<f64>();
    for clock in clocks() {
        let (net, rng) = (race(clock, laws, 1), &mut rng());
        let wins = (0..TRIALS).filter(|_| winners(&net, rng)[0] < 10).count();
        assert_share(wins, TRIALS, quick);
    }
}

#[test]
fn as_many_of_the_delays_that_end_in_one_step_fire_as_there_are_tokens() {
    let laws: [Laws; 3] = [
        |_| Distribution::constant(0.0),
        |_| Distribution::uniform(2.1, 2.9),
        |share| Distribution::uniform(2.1, 2.5 + 0.4 * share),
    ];
    for (laws, prizes) in laws.into_iter().flat_map(|laws| [(laws, 7), (laws, 99)]) {
        let fired = winners(&race(Net::builder(), laws, prizes), &mut rng());
        assert_eq!(fired.len() as u64, prizes.min(KINDS.into()));
    }
}
