//! Sound files with a few words or lines changed: the quick, seeded form of the targets in `fuzz`.

pub(crate) mod checks;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::harness::example;

const EXPRESSIONS: &str = include_str!("seeds/expressions.txt");
const GRAPH: &str = include_str!("seeds/graph.json");
const NET: &str = include_str!("seeds/net.json");
const PNML: &str = include_str!("seeds/tools.pnml");
const LOGS: [&str; 3] = [
    include_str!("seeds/wide.csv"),
    include_str!("seeds/dates.csv"),
    include_str!("seeds/long.csv"),
];

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "_.-".contains(letter)
}

/// Words, numbers, and the single characters between them.
fn pieces(text: &str) -> Vec<String> {
    let letters: Vec<_> = text.chars().collect();
    let runs = letters.chunk_by(|&a, &b| is_in_word(a) && is_in_word(b));
    runs.map(String::from_iter).collect()
}

/// Pieces of one sort can stand for each other without breaking the syntax.
fn sort(piece: &str) -> (bool, bool) {
    (piece.starts_with(is_in_word), piece.parse::<f64>().is_ok())
}

fn mutate(text: &str, (kind, at, with): (u8, Index, Index)) -> String {
    let words = include_str!("words.dict").lines();
    let words = words.map(|line| serde_json::from_str::<String>(line).unwrap());
    let mut parts = match kind {
        0 | 1 => text.split_inclusive('\n').map(String::from).collect(),
        _ => pieces(text),
    };
    parts.push(String::new());
    let mut choices: Vec<_> = words.chain(parts.clone()).collect();
    let (length, mut at) = (parts.len(), at.index(parts.len()));
    match kind {
        0 => parts[at].clear(),
        1 => parts.insert(at, parts[with.index(length)].clone()),
        2 => parts.insert(at, with.get(&choices).clone()),
        // The rest change the next number, or the next word of any sort.
        _ => {
            let is_target = |part: &String| if kind < 7 { sort(part).1 } else { sort(part).0 };
            at += parts[at..].iter().position(is_target).unwrap_or(0);
            choices.retain(|choice| sort(choice) == sort(&parts[at]));
            parts[at].clone_from(with.get(&choices));
        }
    }
    parts.concat()
}

fn mutants(seeds: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    let changes = prop::collection::vec((0..10_u8, any::<Index>(), any::<Index>()), 1..4);
    (select(seeds.to_vec()), changes).prop_map(|(seed, changes)| {
        let changes = changes.into_iter();
        changes.fold(seed.into(), |text: String, change| mutate(&text, change))
    })
}

#[test]
fn the_seeds_are_sound() {
    for seed in [GRAPH, NET, PNML] {
        petriscope::Model::read(seed.as_bytes()).unwrap();
        checks::model(seed.as_bytes());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_expression_is_refused_or_evaluated(
        text in mutants(&EXPRESSIONS.lines().collect::<Vec<_>>()),
    ) {
        checks::expression(text.as_bytes());
    }

    #[test]
    fn a_model_is_refused_or_survives_writing(
        text in mutants(&[GRAPH, NET, example("flow-line"), example("wear"), example("expert-system")]),
    ) {
        checks::model(text.as_bytes());
    }

    #[test]
    fn pnml_is_refused_or_survives_writing(text in mutants(&[PNML])) {
        checks::model(text.as_bytes());
    }

    #[test]
    fn a_log_is_refused_or_has_finite_times(text in mutants(&LOGS)) {
        checks::log(text.as_bytes());
    }

    #[test]
    fn readings_are_refused_or_finite_and_in_order(text in mutants(&[example("wear-readings")])) {
        checks::readings(text.as_bytes());
    }
}
