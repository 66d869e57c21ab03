//! Many like delays that wait for one crew, against the same net with each delay drawn singly.

use ppn_engine::{Distribution, Mean, Net, Transition};

use crate::fixtures::study;

/// Jobs come and are cancelled, and 24 kinds of them and a break compete for the `crews`.
/// A guard that always holds keeps a transition from being drawn along with its like.
fn workshop(start: &Distribution, crews: u64, is_guarded: bool) -> Net {
    let after = |name: String, rate| {
        Transition::builder(name).delay(Distribution::exponential(rate).unwrap())
    };
    let pause = Transition::builder("pause").delay(start.clone());
    let mut net = Net::builder()
        .continuous()
        .symbolic_place("free", crews)
        .symbolic_place("busy", 0)
        .transition(pause.input("free", 1).output("busy", 1).weight(3.0))
        .transition(after("end".into(), 2.0).input("busy", 1).output("free", 1));
    for kind in 0..24 {
        let jobs = format!("jobs {kind}");
        let mut begin = Transition::builder(format!("begin {kind}")).delay(start.clone());
        if is_guarded {
            begin = begin.guard("true");
        }
        net = net
            .transition(begin.input(&jobs, 1).input("free", 1).output("busy", 1))
            .transition(after(format!("come {kind}"), 0.8).output(&jobs, 1))
            .transition(after(format!("cancel {kind}"), 1.0).reset(&jobs))
            .symbolic_place(jobs, kind % 3);
    }
    net.build().unwrap()
}

#[test]
fn drawing_only_the_first_of_like_delays_changes_no_average() {
    let laws = [
        Distribution::weibull(3.0, 1.0),
        Distribution::uniform(0.2, 2.0),
        Distribution::constant(0.4),
    ];
    for (law, crews) in laws.iter().flat_map(|law| [(law, 1), (law, 3)]) {
        let [together, singly] = [false, true].map(|is_guarded| {
            let net = workshop(law.as_ref().unwrap(), crews, is_guarded);
            let summary = study(&net).horizon(25.0).run(0..300).unwrap();
            let tokens = (0..5).map(|place| summary.mean_tokens(place));
            let rates = [0, 1, 2, 5, 29].map(|transition| summary.throughput(transition));
            tokens.chain(rates).flatten().collect::<Vec<_>>()
        });
        let error = |estimate: &Mean| (estimate.interval.unwrap().1 - estimate.mean) / 2.0;
        for (a, b) in together.iter().zip(&singly) {
            let tolerance = 4.5 * error(a).hypot(error(b));
            assert!((a.mean - b.mean).abs() <= tolerance, "{a:?} and {b:?}");
        }
    }
}
