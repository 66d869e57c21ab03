use serde_json::json;

use crate::harness::{Folder, example};

fn draw(model: &str, flags: &str) -> String {
    let outcome = Folder::with(&[("m", model)]).run(&format!("draw m {flags}"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.notes);
    assert!(!outcome.csv.contains("NaN"));
    outcome.csv
}

#[test]
fn numerical_nodes_have_double_lines() {
    // Five places of ten are numerical, and four transitions of five touch them.
    let model = example("expert-system");
    assert_eq!(draw(model, "--dot").matches("peripheries=2").count(), 9);
    assert_eq!(draw(model, "").matches(" rx=").count(), 15 + 9);
}

#[test]
fn every_kind_of_arc_and_label_is_shown_as_text() {
    let name = "<b>&\"\\";
    let model = json!({"format": 1, "plausible_net": {
        "places": [{"name": name, "tokens": 17, "capacity": 20}, {"name": "q", "tokens": 2}],
        "transitions": [{
            "name": "t", "inputs": {name: 3}, "outputs": {name: 4}, "inhibitors": {"q": 5}, "tests": {"q": 1},
            "resets": ["q"], "guard": "tokens(q) < 9", "delay": 2.5, "priority": 6
        }]
    }});
    let svg = draw(&model.to_string(), "");
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let tagged = |tag| svg.descendants().filter(move |node| node.has_tag_name(tag));
    let texts: Vec<_> = tagged("text").filter_map(|node| node.text()).collect();
    let labels = [
        "17",
        "●●",
        "capacity 20",
        "3",
        "4",
        "5",
        "delay 2.5",
        "priority 6",
    ];
    for label in labels.iter().chain(&[name, "if tokens(q) < 9"]) {
        assert!(texts.contains(label), "{label} in {texts:?}");
    }
    assert_eq!(tagged("circle").count(), 2);
    let dot = draw(&model.to_string(), "--dot");
    for part in [
        "=odot",
        "=dot",
        "=normalnormal",
        r#"<b>&amp;\"\\\ncapacity 20\n17"#,
    ] {
        assert!(dot.contains(part), "{part} in {dot}");
    }
}

#[test]
fn an_empty_net_and_an_unmarked_cycle_are_drawn() {
    let cycle = "<place id='p'/><transition id='t'/><arc source='p' target='t'/><arc source='t' target='p'/>";
    for (body, nodes) in [("", 0), (cycle, 2)] {
        let svg = draw(&format!("<pnml><net>{body}</net></pnml>"), "");
        assert_eq!(svg.matches(" rx=").count(), nodes);
    }
}
