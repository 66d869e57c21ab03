use maxplus_core::{EventGraph, MaxPlus};
use petriscope::Diagram;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Dxsm;

use crate::harness::{Folder, Outcome, graph_file};

const RED: &str = "#c62828";

fn draw(model: &str, flags: &str) -> Outcome {
    Folder::with(&[("m.json", model)]).run(&format!("draw m.json {flags}"))
}

/// Each text below the caption, and whether it is marked, sorted.
fn labels(svg: &str) -> Vec<(String, bool)> {
    assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    let texts = texts.map(|node| {
        (
            node.text().unwrap().into(),
            node.attribute("fill") == Some(RED),
        )
    });
    let mut texts: Vec<_> = texts.collect();
    texts.truncate(texts.len() - 2);
    texts.sort();
    texts
}

#[test]
fn only_the_bottleneck_is_marked_among_parallel_places_and_loops() {
    let model = graph_file(&[
        ("a", "b", 0, 4.0),
        ("a", "b", 0, 5.0),
        ("b", "a", 2, 3.0),
        ("b", "b", 9, 1.5),
        ("b", "c", 0, 6.0),
    ]);
    let expected = [
        ("1.5 ●×9", false),
        ("3 ●●", true),
        ("4", false),
        ("5", true),
        ("6", false),
        ("a", true),
        ("b", true),
        ("c", false),
    ];
    let dot = draw(&model, "--dot").csv;
    for (label, marked) in expected {
        let line = dot
            .lines()
            .find(|line| line.contains(&format!("[label=\"{label}\"")));
        assert_eq!(line.unwrap().contains(RED), marked, "{label}");
    }
    let expected = expected.map(|(label, marked)| (label.to_owned(), marked));
    assert_eq!(labels(&draw(&model, "").csv), expected);
}

#[test]
fn names_stay_text() {
    let (first, second) = (r#"<b>&amp;"x]]>"#, r"Ø\N工程\");
    let model = graph_file(&[(first, second, 0, 1.0)]);
    let shown = labels(&draw(&model, "").csv);
    assert_eq!([&shown[1].0, &shown[2].0], [first, second]);
    let dot = draw(&model, "--dot").csv;
    assert!(dot.contains(r#"[label="<b>&amp;amp;\"x]]>"]"#), "{dot}");
    assert!(dot.contains(r#"[label="Ø\\N工程\\"]"#), "{dot}");
}

#[test]
fn a_large_graph_is_drawn_only_as_dot() {
    let ring: Vec<_> = (0..1000).map(|at| (at, (at + 1) % 1000, 1, 1.0)).collect();
    draw(&graph_file(&ring), "").assert_refused("the limit for SVG is 3000; use --dot");
    assert_eq!(
        draw(&graph_file(&ring), "--dot").csv.matches("->").count(),
        1000
    );
}

#[test]
fn every_part_of_a_random_graph_is_drawn() {
    let mut rng = Pcg64Dxsm::seed_from_u64(0);
    for case in 0..120 {
        let events = case % 12;
        let name = |event: usize| "x".repeat(1 + event * event);
        let mut builder = EventGraph::builder();
        for event in 0..events {
            builder = builder.event(&name(event));
        }
        let places = rng.random_range(0..=2 * events);
        for _ in 0..places {
            let [from, to] = [(); 2].map(|()| name(rng.random_range(0..events)));
            builder = builder.place(&from, &to, 1, MaxPlus::UNIT);
        }
        let graph = builder.build().unwrap();
        let diagram = Diagram::of_event_graph(&graph, &graph.steady_state().unwrap());
        assert_eq!(labels(&diagram.svg().unwrap()).len(), events + places);
    }
}
