//! The work of a fixed point grows as the number of its members does.

use interval_contractor::{Contractor, FixedPoint, Interval, MaxOfSums, Stop, Variable, union};

const LINKS: usize = 10_000;

/// Forward, backward and scattered.
const ORDERS: [fn(usize) -> usize; 3] = [|k| k, |k| LINKS - 1 - k, |k| (k * 7919 + 5000) % LINKS];

fn range(lower: f64, upper: f64) -> Interval {
    Interval::new(lower, upper).unwrap()
}

fn settle(members: impl Iterator<Item = impl Contractor>, bounds: &mut [Interval]) {
    let report = FixedPoint::new(members).unwrap().propagate(bounds).unwrap();
    assert_eq!(report.stop, Stop::Converged);
    assert!(report.contractions <= 5 * LINKS, "{report:?}");
}

#[test]
fn a_chain_settles_in_a_few_sweeps_however_it_is_listed() {
    let x = Variable::all(LINKS + 1);
    let link =
        |k: usize| union([1.0, 2.0].map(|gap| x[k + 1].equals(x[k] + gap).unwrap())).unwrap();
    for order in ORDERS {
        let mut bounds = vec![range(0.0, 1e6); LINKS + 1];
        settle((0..LINKS).map(order).map(link), &mut bounds);
        assert_eq!(
            [bounds[0], bounds[LINKS]],
            [range(0.0, 99e4), range(1e4, 1e6)]
        );
    }
}

#[test]
fn so_do_chains_whose_links_share_an_unknown() {
    for (chains, order) in [1, 4]
        .into_iter()
        .flat_map(|n| ORDERS.map(|order| (n, order)))
    {
        let gap = LINKS + chains;
        let link = |k| MaxOfSums::new(gap + 1, k + chains, [(gap, k)]).unwrap();
        let mut bounds = vec![range(0.0, 1e6); gap + 1];
        bounds[gap] = range(1.0, 2.0);
        settle((0..LINKS).map(order).map(link), &mut bounds);
        assert_eq!(bounds[LINKS], range((LINKS / chains) as f64, 1e6));
    }
}

#[test]
fn a_line_of_machines_that_is_listed_in_time_keeps_its_order() {
    const MACHINES: usize = 10;
    let one = range(1.0, 1.0);
    // A job waits for the machine before, for the last job here, and for room at the next machine.
    let event = |k: usize| {
        let (now, machine) = (k + MACHINES, k % MACHINES);
        let before = (machine > 0).then_some(now - 1);
        let after = (machine + 1 < MACHINES).then_some(k + 1);
        let terms = [before, Some(k), after].into_iter().flatten();
        MaxOfSums::new(LINKS + MACHINES, now, terms.map(|x| (one, x))).unwrap()
    };
    for order in &ORDERS[..2] {
        let mut bounds = vec![range(0.0, 1e6); LINKS + MACHINES];
        bounds[..MACHINES].fill(range(0.0, 0.0));
        settle((0..LINKS).map(order).map(event), &mut bounds);
        assert_eq!(bounds[LINKS], range(1999.0, 1999.0));
    }
}
