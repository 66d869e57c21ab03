use maxplus_core::{Digraph, Error, Weight};
use proptest::prelude::*;

use crate::oracle::{Arc, circuits, config, critical, leads, ratio, reweighted, totals};

const NODES: usize = 6;

fn arcs(weight: impl Strategy<Value = i64>) -> impl Strategy<Value = Vec<Arc>> {
    prop::collection::vec((0..NODES, 0..NODES, weight, 0..4u32), 0..14)
}

/// Every circuit has an arc that does not lead upwards, and those hold a token.
fn live(weight: impl Strategy<Value = i64>) -> impl Strategy<Value = Vec<Arc>> {
    let marked = |(from, to, w, tokens): Arc| (from, to, w, tokens.max((to <= from).into()));
    arcs(weight).prop_map(move |arcs| arcs.into_iter().map(marked).collect())
}

fn graph<W: Weight>(arcs: &[Arc<W>]) -> Digraph<W> {
    Digraph::new(NODES, arcs.iter().copied()).unwrap()
}

fn is_among<W: Weight>(arcs: &[Arc<W>], best: &[Vec<usize>]) -> bool {
    let found = graph(arcs).max_cycle_ratio().unwrap();
    found.map_or(best.is_empty(), |c| best.iter().any(|b| b == c.arcs()))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn both_extremes_match_enumeration(arcs in live(-9..9i64)) {
        let answers = [
            (graph(&arcs).max_cycle_ratio()?, critical(&arcs)),
            (graph(&arcs).min_cycle_ratio()?, critical(&reweighted(&arcs, |w| -w))),
        ];
        for (found, best) in answers {
            prop_assert_eq!(found.is_none(), best.is_empty());
            let Some(found) = found else { continue };
            prop_assert!(best.contains(&found.arcs().to_vec()));
            let (weight, tokens) = totals(&arcs, found.arcs());
            prop_assert_eq!((found.weight(), found.tokens()), (weight, tokens.into()));
            prop_assert_eq!(found.ratio(), ratio(&arcs, found.arcs()));
            prop_assert!(found.arcs().iter().map(|&arc| &arcs[arc].0).eq(found.nodes()));
        }
    }

    /// Scales 2¹⁶ apart already order the circuits as any wider gap does.
    #[test]
    fn magnitudes_far_apart_are_compared_exactly(coded in live(0..21i64)) {
        let parts = |code: i64| (code / 3 - 3, i32::try_from(code % 3).unwrap());
        let best = critical(&reweighted(&coded, |c| parts(c).0 << (16 * parts(c).1)));
        let weight = |c, gap: i32| parts(c).0 as f64 * 2f64.powi(gap * (parts(c).1 - 1));
        for gap in [16, 54, 57, 64, 100, 120, 1000] {
            prop_assert!(is_among(&reweighted(&coded, |c| weight(c, gap)), &best), "gap {}", gap);
        }
        #[expect(clippy::cast_possible_truncation)]
        let single = reweighted(&coded, |c| weight(c, 100) as f32);
        prop_assert!(is_among(&single, &best));
    }

    #[test]
    fn a_circuit_without_tokens_is_reported(arcs in arcs(-9..9i64)) {
        let mut empty = circuits(&arcs);
        empty.retain(|circuit| totals(&arcs, circuit).1 == 0);
        match graph(&arcs).max_cycle_ratio() {
            Err(Error::TokenFreeCircuit { arcs, .. }) => prop_assert!(empty.contains(&arcs)),
            other => prop_assert!(other.is_ok() && empty.is_empty()),
        }
    }

    #[test]
    fn cycle_times_solve_the_recurrence(arcs in live(-9..9i64)) {
        let times = graph(&arcs).cycle_times()?;
        let all = circuits(&arcs);
        for (node, time) in times.iter().enumerate() {
            let upstream = all.iter().filter(|circuit| leads(&arcs, arcs[circuit[0]].0, node));
            let slowest = upstream.map(|circuit| ratio(&arcs, circuit)).reduce(f64::max);
            prop_assert_eq!(time.map(|time| time.ratio), slowest);
            let Some(time) = time else { continue };
            let arrivals = arcs.iter().filter_map(|&(from, to, weight, tokens)| {
                let start = times[from].filter(|start| to == node && start.ratio == time.ratio)?;
                Some(start.potential + weight as f64 - time.ratio * f64::from(tokens))
            });
            prop_assert!((arrivals.fold(f64::MIN, f64::max) - time.potential).abs() < 1e-12);
        }
    }

    #[test]
    fn the_critical_graph_is_the_union_of_the_best_circuits(arcs in live(-2..3i64)) {
        let mut union = critical(&arcs).concat();
        union.sort_unstable();
        union.dedup();
        let exact = graph(&arcs).critical_graph()?;
        let ends: Vec<_> = union.iter().map(|&arc| (arcs[arc].0, arcs[arc].1)).collect();
        prop_assert_eq!((exact.arcs(), exact.ends()), (&union[..], &ends[..]));
        // Adding a multiple of the tokens moves all ratios alike, and decimals round the ties.
        for (scale, offset) in [(0.1, 0.0), (0.1, 0.7), (1e-12, 3e-12), (1e-3, 1e9), (1e300, 0.0)] {
            let moved = |&(from, to, w, tokens): &Arc| {
                (from, to, w as f64 * scale + f64::from(tokens) * offset, tokens)
            };
            let rounded = graph(&arcs.iter().map(moved).collect::<Vec<_>>()).critical_graph()?;
            prop_assert_eq!(&rounded, &exact, "scale {}, offset {}", scale, offset);
        }
    }
}

fn max_ratio<W: Weight>(arcs: &[Arc<W>]) -> Result<Option<f64>, Error> {
    Ok(graph(arcs).max_cycle_ratio()?.map(|best| best.ratio()))
}

#[test]
fn tokens_divide_and_small_weights_count() {
    assert_eq!(max_ratio(&[(0, 0, 6410.0, 2)]), Ok(Some(3205.0)));
    let small = [(0, 0, 0.001, 1), (0, 1, 0.0, 1), (1, 0, 0.004, 1)];
    assert_eq!(max_ratio(&small), Ok(Some(0.002)));
    assert_eq!(max_ratio(&[(0, 0, 5e-324, 1)]), Ok(Some(5e-324)));
    assert_eq!(max_ratio(&[(0, 0, 0.0, u32::MAX)]), Ok(Some(0.0)));
}

#[test]
fn a_ratio_is_rounded_once() {
    let ring = [0, 1, 2].map(|node| (node, (node + 1) % 3, 0.1, 1));
    assert_eq!(max_ratio(&ring), Ok(Some(0.1)));
    for huge in [1e30, 1e300] {
        let ring = [(0, 1, huge, 1), (1, 2, -0.75, 1), (2, 0, -huge, 1)];
        assert_eq!(max_ratio(&ring), Ok(Some(-0.25)));
        let ring = [(0, 1, -huge, 1), (1, 0, 1e-30, 1)];
        assert_eq!(max_ratio(&ring), Ok(Some(-huge / 2.0)));
    }
}

#[test]
fn a_huge_arc_nearby_makes_no_circuit_critical() {
    let loops = [(0, 0, 0.002, 1), (1, 1, 0.001, 1), (2, 2, 0.002, 1)];
    let ring = [(0, 1, 1e300, 1), (1, 2, 0.0, 1), (2, 0, -2e300, 1)];
    let critical = graph(&[loops, ring].concat()).critical_graph().unwrap();
    assert_eq!(critical.arcs(), [0, 2]);
}

#[test]
fn long_branches_tie_if_each_arc_differs_only_by_its_rounding() {
    const LENGTH: usize = 1000;
    for weight in [0.3, 0.3e30_f64] {
        let branch = |offset, weight| {
            let node = move |k| if k % LENGTH == 0 { k } else { k + offset };
            (0..LENGTH).map(move |k| (node(k), node(k + 1), weight, 1))
        };
        let both = branch(0, weight).chain(branch(LENGTH, weight.next_down()));
        let graph = Digraph::new(2 * LENGTH, both.chain([(LENGTH, 0, 0.0, 1)])).unwrap();
        assert_eq!(graph.critical_graph().unwrap().arcs().len(), 2 * LENGTH + 1);
    }
}

#[test]
fn integers_are_exact_to_the_end_of_their_range() {
    let most = i64::MAX - 1;
    let close = [(0, 0, most - 1, u32::MAX), (0, 0, most, u32::MAX)];
    let best = graph(&close).max_cycle_ratio().unwrap().unwrap();
    assert_eq!(best.weight(), most);
    assert_eq!(graph(&close).critical_graph().unwrap().arcs(), [1]);
}

#[test]
fn overflow_is_an_error() {
    let ring = [(0, 1, i64::MAX - 1, 1), (1, 0, 1, 1)];
    assert_eq!(max_ratio(&ring), Err(Error::Overflow));
    let ring = reweighted(&ring, |_| f32::MAX);
    assert_eq!(max_ratio(&ring), Err(Error::Overflow));
    let chain = [(0, 0, 0.0, 1), (0, 1, f64::MAX, 1), (1, 2, f64::MAX, 1)];
    assert_eq!(graph(&chain).cycle_times(), Err(Error::Overflow));
}

#[test]
fn cyclicity_is_the_least_common_multiple_of_the_periods() {
    let cyclicity = |tokens: &[u32]| {
        let loops = (0..).zip(tokens).map(|(node, &t)| (node, node, 0i64, t));
        Digraph::new(NODES, loops)?.critical_graph()?.cyclicity()
    };
    assert_eq!(cyclicity(&[]), Ok(1));
    assert_eq!(cyclicity(&[4, 6]), Ok(12));
    let coprime = [u32::MAX, u32::MAX - 1, u32::MAX - 2];
    assert_eq!(cyclicity(&coprime), Err(Error::Overflow));
}

#[test]
fn bad_arcs_are_refused_by_number() {
    let error = |arc| Digraph::new(2, [(0, 1, 1.0, 1), arc]).unwrap_err();
    let (arc, from, to, node, nodes) = (1, 1, 0, 2, 2);
    for weight in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_eq!(error((1, 0, weight, 1)), Error::ArcWeight { arc, from, to });
    }
    assert_eq!(
        error((0, 2, 1.0, 1)),
        Error::NoSuchNode { arc, node, nodes }
    );
    assert!(Digraph::new(1, [(0, 0, i64::MIN, 1)]).is_err());
    assert!(Digraph::<f64>::new(usize::MAX, []).is_err());
}

#[test]
fn the_empty_graph_has_no_circuit() {
    let empty = Digraph::<f64>::new(0, []).unwrap();
    assert_eq!(empty.max_cycle_ratio(), Ok(None));
    assert_eq!(empty.cycle_times(), Ok(Vec::new()));
    assert_eq!(empty.critical_graph().unwrap().arcs(), []);
}
