//! The expected cycle time against closed forms.

use umpl_filter::{Distribution, EventGraph, ExpectedCycleTime};

/// Of 200 intervals at 95%, 190 ± 3.1 cover; this allows 3.5 standard errors.
fn assert_covers(graph: &EventGraph<Distribution>, exact: f64) {
    let rng = &mut umpl_filter::rng(0);
    let covers = |_: &u32| {
        let (lower, upper) = ExpectedCycleTime::simulate(graph, 3000, rng)
            .unwrap()
            .interval;
        assert!(upper - lower < 0.2 * exact);
        (lower..=upper).contains(&exact)
    };
    assert!((0..200).filter(covers).count() >= 179);
}

#[test]
fn a_fork_and_join_takes_the_expected_maximum() {
    let work = || Distribution::exponential(1.0).unwrap();
    let graph = EventGraph::builder()
        .place("a", "a", 1, work())
        .place("a", "a", 1, work());
    assert_covers(&graph.build().unwrap(), 1.5);
}

/// With n jobs between two like exponential machines, each is busy n / (n + 1) of the time.
#[test]
fn a_closed_loop_of_two_machines_has_its_known_throughput() {
    let none = || Distribution::constant(0.0).unwrap();
    let mut loop_ = EventGraph::builder()
        .input("ignored")
        .place("ignored", "a", 0, none());
    for (start, end, next, jobs) in [("a", "a done", "b", 0), ("b", "b done", "a", 3)] {
        loop_ = loop_
            .place(start, end, 0, Distribution::exponential(1.0).unwrap())
            .place(end, start, 1, none())
            .place(end, next, jobs, none());
    }
    // A faster circuit that lies far ahead in time must not be taken for the slowest.
    let far = Distribution::constant(1e9).unwrap();
    let graph = loop_
        .place("c", "c", 1, Distribution::constant(1.0).unwrap())
        .place("c", "d", 0, far);
    assert_covers(&graph.build().unwrap(), 4.0 / 3.0);
}
