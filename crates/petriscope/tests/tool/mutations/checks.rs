//! What must hold for any input at all. The property tests and the targets in `fuzz` share it.

use std::sync::LazyLock;

use petriscope::ppn_engine::{self, Dynamics, Net, Run, Transition};
use petriscope::umpl_filter::{Distribution, EventGraph};
use petriscope::{
    Example, Headings, LogLayout, LogReader, Model, Readings, write_graph, write_pnml,
};

/// As a guard, as dynamics and as a region, it is refused or it can be evaluated.
pub(crate) fn expression(bytes: &[u8]) {
    let text = &*String::from_utf8_lossy(bytes);
    let _ = ppn_engine::region(text, &["x"]);
    for (guard, next) in [(text, "x"), ("true", text)] {
        let law = Distribution::normal(1.0, 2.0).unwrap();
        let net = Net::builder()
            .variables(["x"])
            .dynamics("d", Dynamics::new().draw("w", law.clone()).next("x", next))
            .symbolic_place("q", 2)
            .dynamic_place("p", law, "d")
            .transition(Transition::builder("t").input("q", 1).guard(guard));
        // The probability of a rare event takes millions of draws.
        if let Some(net) = net.build().ok().filter(|_| !text.contains("probability")) {
            let rng = &mut ppn_engine::rng(0);
            let _ = Run::new(&net, 16, rng).unwrap().step(rng);
        }
    }
}

/// A model that is accepted survives being written and read again.
pub(crate) fn model(bytes: &[u8]) {
    let mut written = Vec::new();
    match Model::read(bytes) {
        Ok(Model::Graph(graph)) => {
            write_graph(&graph, &mut written).unwrap();
            let Model::Graph(again) = Model::read(&written[..]).unwrap() else {
                panic!("a graph came back as a net");
            };
            assert_same_graph(&graph, &again);
        }
        Ok(Model::Net(net)) if write_pnml(&net, &mut written).is_ok() => {
            let Model::Net(again) = Model::read(&written[..]).unwrap() else {
                panic!("a net came back as a graph");
            };
            assert_eq!(substance(&again), substance(&net));
        }
        Ok(Model::Net(net)) => assert!(!net.numerical_places().is_empty()),
        Err(error) => assert_ne!(error.to_string(), ""),
    }
}

fn assert_same_graph(one: &EventGraph<Distribution>, other: &EventGraph<Distribution>) {
    let frame = |graph: &EventGraph<Distribution>| {
        let classes: Vec<_> = graph
            .classes()
            .iter()
            .map(|class| class.name.clone())
            .collect();
        (
            graph.with_delays(|_| (), Vec::new()),
            classes
                .into_iter()
                .filter(|name| name != "all")
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(frame(one), frame(other));
    for (one, other) in one.places().iter().zip(other.places()) {
        let [a, b] = [one, other].map(|place| place.delay.support());
        for (a, b) in [(a.0, b.0), (a.1, b.1)] {
            assert!(
                a == b || (a - b).abs() <= 1e-9 * a.abs(),
                "{one:?} became {other:?}"
            );
        }
    }
}

/// All that a symbolic net is.
pub(crate) fn substance(net: &Net) -> String {
    let transition = |t: &Transition| {
        let arcs = (t.symbolic(), t.inhibitors(), t.tests(), t.resets());
        let timing = (t.delay(), t.priority(), t.weight(), t.servers(), t.memory());
        format!("{:?}", (t.name(), arcs, t.guard(), timing))
    };
    let transitions: Vec<_> = net.transitions().iter().map(transition).collect();
    let clock = (net.is_continuous(), net.step_length());
    format!("{:?}", (clock, net.symbolic_places(), transitions))
}

/// Read as wide or long, and with or without a model, each row has a finite time or a blank for each
/// event.
pub(crate) fn log(bytes: &[u8]) {
    let line = EventGraph::builder()
        .input("A")
        .place("A", "B", 0, ())
        .place("B", "C", 0, ());
    let line = line.build().unwrap();
    let mut layouts = <[LogLayout; 4]>::default();
    layouts[1].filters.push("way!=down".parse().unwrap());
    layouts[2].long = "id,stop,time".parse().ok();
    layouts[3].long = "date+id,stop,date+time".parse().ok();
    for layout in &layouts {
        let readers = [
            LogReader::with_layout(bytes, &line, layout),
            LogReader::discover(bytes, layout),
        ];
        for mut log in readers.into_iter().flatten() {
            let events = log.events().len();
            while let Ok(Some(row)) = log.next_row() {
                assert_eq!(row.stamps.len(), events);
                for &time in row.stamps.iter().flatten() {
                    assert!(time.is_finite(), "line {} has the time {time}", row.line);
                    assert_ne!(row.form.format(time), "");
                }
            }
            assert!(log.notes().iter().all(|note| !note.is_empty()));
        }
    }
}

/// Each unit's times rise from zero or more, and its readings are finite.
pub(crate) fn readings(bytes: &[u8]) {
    static WEAR: LazyLock<Model> =
        LazyLock::new(|| Model::read(Example::named("wear").unwrap().text.as_bytes()).unwrap());
    let Model::Net(net) = &*WEAR else {
        panic!("`wear` is a net");
    };
    let fleet = Readings::read(bytes, net, Headings::default());
    for unit in fleet.into_iter().flat_map(|fleet| fleet.units) {
        assert!(unit.inspections.is_sorted_by(|a, b| a.time < b.time));
        for inspection in unit.inspections {
            assert!((0.0..f64::INFINITY).contains(&inspection.time));
            assert!(
                inspection
                    .readings
                    .iter()
                    .all(|(_, value)| value.is_finite())
            );
        }
    }
}
