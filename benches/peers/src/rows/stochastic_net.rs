//! Components that share one repair crew, beside rebop with the reactions built at run time.
//!
//! Our side is a whole study of one run, so it also gathers token averages and throughputs.

use anyhow::Result;
use petriscope::Model;
use ppn_engine::Study;
use rebop::gillespie::{Gillespie, Rate};
use serde_json::{Value, json};

use crate::agreement::agree;
use crate::race::{Timing, race};

const COMPONENTS: usize = 4;
const FIRINGS: usize = 300_000;

/// For a component that is up, down or in repair: the rate at which it moves on to the next of
/// these states, and what that does to the free crews.
const MOVES: [(f64, isize); 3] = [(0.1, 0), (10.0, -1), (1.0, 1)];

/// The crew's place comes after those of the components.
const CREW: usize = 3 * COMPONENTS;

/// The rate of each transition, and what it does to each place.
fn transitions() -> impl Iterator<Item = (f64, [isize; CREW + 1])> {
    (0..CREW).map(|from| {
        let (rate, crews) = MOVES[from % 3];
        let mut change = [0; CREW + 1];
        (change[from], change[from - from % 3 + (from + 1) % 3]) = (-1, 1);
        change[CREW] = crews;
        (rate, change)
    })
}

fn tokens() -> [isize; CREW + 1] {
    std::array::from_fn(|place| isize::from(place % 3 == 0))
}

fn model_file() -> Value {
    let place = |(index, tokens)| json!({"name": format!("p{index}"), "tokens": tokens});
    let transition = |(index, (rate, change)): (usize, (f64, [isize; CREW + 1]))| {
        let arcs = |sign| -> Value {
            let places = (0..=CREW).filter(|&place| change[place] == sign);
            places.map(|place| (format!("p{place}"), 1)).collect()
        };
        json!({"name": format!("t{index}"), "inputs": arcs(-1), "outputs": arcs(1),
               "delay": {"exponential": {"rate": rate}}})
    };
    json!({"format": 1, "plausible_net": {
        "clock": "continuous",
        "places": tokens().into_iter().enumerate().map(place).collect::<Value>(),
        "transitions": transitions().enumerate().map(transition).collect::<Value>(),
    }})
}

/// The time that the firings take.
fn rebop(sparse: bool) -> f64 {
    let mut system = Gillespie::new_with_seed(tokens(), sparse, 1);
    for (rate, change) in transitions() {
        system.add_reaction(Rate::lma(rate, change.map(|by| u32::from(by < 0))), change);
    }
    system.advance_n_reactions(FIRINGS);
    system.get_time()
}

pub fn compare() -> Result<Vec<Timing>> {
    let net = Model::read(model_file().to_string().as_bytes())?.into_net()?;
    let study = Study::new(&net).steps(FIRINGS as u64);
    let timing = race(
        FIRINGS,
        &mut || study.run(0..1),
        [
            ("rebop, sparse", &mut || rebop(true)),
            ("rebop, dense", &mut || rebop(false)),
        ],
    )?;
    // Each time is a sum over 100,000 repairs, and has a relative standard error of about 0.3%.
    let (ours, theirs) = (study.run(0..1)?.end_time().mean, rebop(true));
    agree(&[ours], &[theirs], 0.02 * theirs)?;
    Ok(vec![timing])
}
