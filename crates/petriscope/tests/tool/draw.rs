use maxplus_core::{EventGraph, MaxPlus};
use particle_density::Distribution;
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

/// The left, top, right and bottom of each box and of each label on an arrow.
fn rectangles(svg: &str, only_nodes: bool) -> Vec<[f64; 4]> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let all = document.descendants().filter(|n| n.has_tag_name("rect"));
    let wanted = all.skip(1).filter(|n| !only_nodes || n.has_attribute("rx"));
    let corners = wanted.map(|node| {
        let number = |key| node.attribute(key).unwrap().parse::<f64>().unwrap();
        let [x, y, width, height] = ["x", "y", "width", "height"].map(number);
        [x, y, x + width, y + height]
    });
    corners.collect()
}

#[test]
fn a_line_is_a_straight_narrow_column() {
    for (length, tokens) in [(10, 0), (200, 0), (200, 1)] {
        let link = |at| [(at, at + 1, tokens, 5.0), (at + 1, at, 2, 1.0)];
        let mut places: Vec<_> = (0..length).flat_map(link).collect();
        places.push((length, 0, 3, 5.0));
        let svg = draw(&graph_file(&places), "").csv;
        let boxes = rectangles(&svg, true);
        assert_eq!(boxes.len(), length + 1);
        let middle = f64::midpoint(boxes[0][0], boxes[0][2]);
        assert!(
            boxes
                .iter()
                .all(|b| (f64::midpoint(b[0], b[2]) - middle).abs() < 0.2)
        );
        assert!(
            rectangles(&svg, false)
                .iter()
                .all(|b| (b[0] - middle).abs() < 150.0)
        );
    }
}

#[test]
fn only_a_vast_graph_is_refused_as_svg() {
    let ring = |events: usize| {
        let steps = (0..events).map(|at| (at, (at + 1) % events, u32::from(at + 1 == events), 1.0));
        let chords = (0..events)
            .step_by(5)
            .map(|at| (at, at * 37 % events, 1, 1.0));
        graph_file(&steps.chain(chords).collect::<Vec<_>>())
    };
    assert_eq!(rectangles(&draw(&ring(1000), "").csv, true).len(), 1000);
    draw(&ring(10_000), "").assert_refused("the limit for SVG is 5000000; use --dot");
    assert_eq!(
        draw(&ring(10_000), "--dot").csv.matches("->").count(),
        12_000
    );
}

#[test]
fn in_dot_only_a_place_with_a_token_points_up() {
    let model = graph_file(&[("a", "b", 1, 1.0), ("b", "a", 0, 2.0)]);
    let dot = draw(&model, "--dot").csv;
    assert!(dot.contains("n0 -> n1 [label=\"1 ●\", dir=back"), "{dot}");
    assert!(dot.contains("n0 -> n1 [label=\"2\", color"), "{dot}");
}

#[test]
fn every_tied_circuit_is_marked() {
    let model = graph_file(&[
        ("a", "b", 0, 1000.1),
        ("b", "a", 1, -1000.0),
        ("c", "c", 1, 0.1),
        ("a", "c", 0, 7.0),
    ]);
    let mut shown = labels(&draw(&model, "").csv);
    shown.retain(|(_, marked)| !marked);
    assert_eq!(shown, [("7".into(), false)]);
}

#[test]
fn the_output_is_what_its_name_says() {
    let folder = Folder::with(&[("m.json", &graph_file(&[("a", "a", 1, 1.0)]))]);
    for (name, start) in [("g.dot", "digraph"), ("g.GV", "digraph"), ("g.svg", "<svg")] {
        folder.run(&format!("draw m.json -o {name}"));
        assert!(
            std::fs::read_to_string(folder.path(name))
                .unwrap()
                .starts_with(start)
        );
    }
    folder
        .run("draw m.json -o g.png")
        .assert_refused("not .png");
    folder
        .run("draw m.json --dot -o g.svg")
        .assert_refused("not SVG");
    assert!(!folder.path("g.png").exists());
}

#[test]
fn every_part_of_a_random_graph_is_drawn_clear_of_the_others() {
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
            builder = builder.place(&from, &to, 1, Distribution::constant(0.0).unwrap());
        }
        let graph = builder.build().unwrap();
        let steady = graph.map(|_| MaxPlus::UNIT).steady_state().unwrap();
        let svg = Diagram::of_event_graph(&graph, &steady).svg().unwrap();
        assert_eq!(labels(&svg).len(), events + places);
        let parts = rectangles(&svg, false);
        for (index, a) in parts.iter().enumerate() {
            for b in &parts[..index] {
                let shared = |axis: usize| a[axis + 2].min(b[axis + 2]) - a[axis].max(b[axis]);
                assert!(shared(0).min(shared(1)) < 0.2, "{svg}");
            }
        }
    }
}
