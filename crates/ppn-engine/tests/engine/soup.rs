//! No text makes the parser or an evaluator panic, and every fault lies within the text.

use ppn_engine::{Distribution, Dynamics, Error, Fault, Life, Net, NetBuilder, Particles, Run};
use ppn_engine::{Transition, region};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::fixtures::{config, rng};

const WORDS: &str = "x θ w k t dt p q pi true 0 2 . 1e 1e308 1e-320 - + * / ^ < >= == != = ! & ( ) , \
    ' \" \u{a0} \0 🦀 not and or if( min( mod( ln( sqrt( exp( tokens( mean( variance( entropy( \
    gaussian_entropy( probability(";

const SOUND: [&str; 7] = [
    "x + dt * ( w - θ ) / 2",
    "if( x < 0 or not θ >= k , - x ^ 2 , min( x , θ , t ) )",
    "ln( x ) * sqrt( θ ) + mod( x , 2 )",
    "x >= 0 and θ < 2 and x ^ 2 + θ < exp( 2 )",
    "tokens( q ) >= 2 and t < 2 * tokens( ' q ' ) or t >= 2",
    "mean( p , x ) / variance( p , θ ) < gaussian_entropy( p )",
    "probability( p , x >= mean( p , θ ) and ln( x ) < k ) >= 0",
];

fn word() -> impl Strategy<Value = &'static str> {
    select(WORDS.split(' ').collect::<Vec<_>>())
}

/// A sound expression in which a few words are replaced, added or left out.
fn mutated() -> impl Strategy<Value = String> {
    let edits = vec((any::<Index>(), 0..2_usize, vec(word(), 0..2)), 0..3);
    (select(&SOUND[..]), edits).prop_map(|(text, edits)| {
        let mut words: Vec<_> = text.split(' ').collect();
        for (index, removed, added) in edits {
            let at = index.index(words.len());
            words.splice(at..at + removed, added);
        }
        words.join(" ").replace("' q '", "'q'")
    })
}

fn soup() -> impl Strategy<Value = String> {
    (vec(word(), 0..12), select(&["", " "][..])).prop_map(|(words, gap)| words.join(gap))
}

fn base(next: &str) -> NetBuilder {
    let points = vec![vec![-1.0, 0.0, 0.5, 3.0], vec![2.0, 0.0, 1.0, 7.0]];
    let noise = Distribution::normal(0.0, 1.0).unwrap();
    Net::builder()
        .variables(["x", "θ"])
        .dynamics("d", Dynamics::new().draw("w", noise).next("x", next))
        .dynamic_place("p", Particles::new(points).unwrap(), "d")
        .symbolic_place("q", 2)
}

fn step_twice(net: NetBuilder) -> Result<(), Error> {
    let (net, rng) = (net.build()?, &mut rng());
    let mut run = Run::new(&net, 4, rng)?;
    (0..2).try_for_each(|_| run.step(rng).map(drop))
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn any_text_is_evaluated_or_refused_at_one_of_its_columns(
        text in prop_oneof![1 => soup(), 3 => mutated()],
    ) {
        let guarded = || Transition::builder("t").guard(text.clone());
        let tokens = Net::builder().continuous().symbolic_place("q", 2);
        let outcomes = [
            step_twice(base(&text)),
            step_twice(base("x").transition(guarded())),
            step_twice(tokens.transition(guarded())),
            Life::new(&base("x + w").build().unwrap(), "p", &text).map(drop),
            region(&text, &["x", "θ"]).map(|region| _ = region.contains(&[0.5, 1.0])).map_err(Error::from),
        ];
        for error in outcomes.into_iter().filter_map(Result::err) {
            if let Error::Build { cause, .. } | Error::Region(cause) = error
                && let Fault::Expression(fault) = cause
            {
                prop_assert!((1..=text.chars().count() + 1).contains(&fault.column()));
            }
        }
    }
}
