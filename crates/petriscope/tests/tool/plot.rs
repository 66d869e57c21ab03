//! `--plot`: the SVG is read back through its own axes, and compared with the table.

use std::fmt::Write;

use serde_json::json;

use crate::harness::{Folder, Outcome, example, graph_file};

pub(crate) type Point = (f64, f64);

/// Positions are written to a tenth, and lines are simplified by as much.
pub(crate) const NEAR: f64 = 0.3;

pub(crate) struct Svg(pub(crate) String);

impl Svg {
    /// Runs the tool with `--plot`, which must not change the table.
    pub(crate) fn of(folder: &Folder, line: &str) -> (Self, Outcome) {
        let outcome = folder.run(&format!("{line} --plot plot.svg"));
        assert_eq!(outcome.status, Some(0), "{}", outcome.notes);
        assert_eq!(outcome.csv, folder.run(line).csv);
        let text = std::fs::read_to_string(folder.path("plot.svg")).unwrap();
        for node in roxmltree::Document::parse(&text).unwrap().descendants() {
            let is_bad = |value: &str| value.contains("NaN") || value.contains("inf");
            assert!(!node.attributes().any(|a| is_bad(a.value())), "{node:?}");
        }
        (Self(text), outcome)
    }

    /// The texts of a class, each with its middle.
    pub(crate) fn labels(&self, class: &str) -> Vec<(String, Point)> {
        let document = roxmltree::Document::parse(&self.0).unwrap();
        let texts = document
            .descendants()
            .filter(|node| node.has_tag_name("text"));
        let label = |node: roxmltree::Node| {
            let [x, y] = ["x", "y"].map(|name| node.attribute(name).unwrap().parse().unwrap());
            (node.text().unwrap_or("").to_owned(), (x, y - 4.5))
        };
        texts
            .filter(|node| node.attribute("class") == Some(class))
            .map(label)
            .collect()
    }

    pub(crate) fn words(&self, class: &str) -> Vec<String> {
        self.labels(class)
            .into_iter()
            .map(|label| label.0)
            .collect()
    }

    /// The lines of a class. A mark is a line of one point, and a rectangle has four.
    pub(crate) fn lines(&self, class: &str) -> Vec<Vec<Point>> {
        let document = roxmltree::Document::parse(&self.0).unwrap();
        let paths = document
            .descendants()
            .filter(|node| node.attribute("class") == Some(class));
        let data: String = paths.filter_map(|node| node.attribute("d")).collect();
        let line = |text: &str| {
            let text = text.split(['m', 'h']).next().unwrap();
            let numbers = text.split([' ', 'L', 'V', 'H']).map(|n| n.parse().unwrap());
            match numbers.collect::<Vec<f64>>()[..] {
                [x, y, bottom, right, _] => vec![(x, y), (x, bottom), (right, bottom), (right, y)],
                ref all => all.chunks(2).map(|pair| (pair[0], pair[1])).collect(),
            }
        };
        data.split('M').skip(1).map(line).collect()
    }

    /// Whether a line or a mark of the class passes through the point.
    pub(crate) fn passes(&self, class: &str, (x, y): Point) -> bool {
        let is_near = |a: Point, b: Point| {
            let (dx, dy) = (b.0 - a.0, b.1 - a.1);
            let along = ((x - a.0) * dx + (y - a.1) * dy) / (dx * dx + dy * dy).max(1e-9);
            let along = along.clamp(0.0, 1.0);
            (a.0 + along * dx - x).hypot(a.1 + along * dy - y) < NEAR
        };
        self.lines(class).iter().any(|line| {
            is_near(line[0], line[0]) || line.windows(2).any(|pair| is_near(pair[0], pair[1]))
        })
    }

    /// From values to positions, by the first and last numbers on the axis `x` or `y`.
    pub(crate) fn axis(&self, class: &str) -> impl Fn(f64) -> f64 + use<> {
        let tick = |(text, (x, y)): (String, Point)| {
            let value = text.parse().ok().filter(|value: &f64| value.is_finite())?;
            Some((value, if class == "x" { x } else { y }))
        };
        let ticks: Vec<_> = self.labels(class).into_iter().filter_map(tick).collect();
        let (first, last) = (ticks[0], ticks[ticks.len() - 1]);
        move |value| first.1 + (value - first.0) * (last.1 - first.1) / (last.0 - first.0)
    }

    /// The height of the last label with this name.
    pub(crate) fn level(&self, name: &str) -> f64 {
        self.labels("y")
            .iter()
            .rfind(|label| label.0 == name)
            .unwrap()
            .1
            .1
    }
}

fn rail(log: &str) -> Folder {
    Folder::with(&[("line.json", example("rail-line")), ("log.csv", log)])
}

const ESTIMATE: &str = "estimate line.json log.csv";

#[test]
fn every_line_of_the_table_lies_where_the_axes_say() {
    for name in ["rail-line", "flow-line", "three-events"] {
        let log = example(&format!("{name}-log"));
        let folder = Folder::with(&[("line.json", example(name)), ("log.csv", log)]);
        let (svg, table) = Svg::of(&folder, &format!("{ESTIMATE} --forecast 2"));
        let x = svg.axis("x");
        let [time, lower, upper] = ["estimate", "lower", "upper"].map(|name| table.numbers(name));
        let lines = table
            .column("event")
            .into_iter()
            .zip(table.column("status"));
        for (line, (event, status)) in lines.enumerate() {
            let at = |time: f64| (x(time), svg.level(&event));
            let (class, band) = match status.as_str() {
                "forecast" => ("forecast", "forecast-band"),
                _ => ("estimate", "band"),
            };
            assert!(svg.passes(class, at(time[line])), "{name} {line}");
            assert!(svg.passes(band, at(lower[line])), "{name} {line}");
            assert!(svg.passes(band, at(upper[line])), "{name} {line}");
            if !name.starts_with("three") || event == "z" {
                assert_eq!(svg.passes("stamp", at(time[line])), status == "observed");
            }
        }
    }
}

#[test]
fn an_outlier_shows_its_estimate_and_its_stamp() {
    let folder = rail("A,D,exit\n0,150,480\n600,560,1080\n1200,1350,1680\n");
    let (svg, table) = Svg::of(&folder, ESTIMATE);
    let line = table
        .column("status")
        .iter()
        .position(|status| status == "outlier");
    let (x, y) = (svg.axis("x"), svg.level("D"));
    assert!(svg.passes("outlier", (x(table.numbers("estimate")[line.unwrap()]), y)));
    assert!(svg.passes("refused", (x(560.0), y)));
    assert_eq!(svg.lines("stamp").len(), 8);
}

#[test]
fn the_axis_is_in_the_form_of_the_log() {
    for (row, label, day) in [
        ("08:00,08:08", "08:00", None),
        ("25:10:00,25:18:00", "25:10", None),
        ("1:00 PM,1:08 PM", "01:00 PM", None),
        (
            "2024-03-01T23:58+05:45,2024-03-02T00:06+05:45",
            "23:58",
            Some("2024-03-02"),
        ),
        (
            "31.12.2024 23:58,01.01.2025 00:06",
            "23:58",
            Some("01.01.2025"),
        ),
        ("1709280000,1709280480", "1709280000", None),
    ] {
        let (svg, _) = Svg::of(&rail(&format!("A,exit\n{row}\n")), ESTIMATE);
        let (_, (x, _)) = svg
            .labels("x")
            .into_iter()
            .find(|tick| tick.0 == label)
            .expect(row);
        assert!(svg.passes("stamp", (x, svg.level("A"))), "{row}");
        assert_eq!(svg.words("below").last().map(String::as_str), day);
    }
}

#[test]
fn a_night_is_cut_out_of_the_axis() {
    let log = "A,exit\n22:00,22:08\n22:10,22:18\n22:20,22:28\n06:00,06:08\n06:10,06:18\n";
    let (svg, _) = Svg::of(&rail(log), ESTIMATE);
    assert_eq!(svg.lines("cut").len(), 1);
    assert_eq!(svg.words("below"), ["day 1", "day 2"]);
    for start in ["22:10", "06:10"] {
        let (_, (x, _)) = svg
            .labels("x")
            .into_iter()
            .find(|tick| tick.0 == start)
            .unwrap();
        assert!(svg.passes("stamp", (x, svg.level("A"))));
    }
    for line in svg.lines("estimate") {
        assert!(line[line.len() - 1].0 - line[0].0 > 100.0);
    }
}

#[test]
fn a_long_log_shows_where_and_when_it_was_slow_in_a_small_file() {
    let model = json!({"format": 1, "event_graph": {"events": ["b", "c"], "inputs": ["a"], "places": [
        {"from": "a", "to": "b", "delay": {"exponential": {"mean": 10}}},
        {"from": "b", "to": "c", "delay": {"exponential": {"mean": 10}}},
    ]}});
    let mut log = String::from("a,b,c\n");
    for row in 1..=30_000 {
        let late = 10 * u32::from((12_001..=15_000).contains(&row)) + 25 * u32::from(row == 777);
        writeln!(
            log,
            "{},{},{}",
            50 * row,
            50 * row + 10,
            50 * row + 20 + late
        )
        .unwrap();
    }
    let folder = Folder::with(&[("line.json", &model.to_string()), ("log.csv", &log)]);
    let (svg, _) = Svg::of(&folder, &format!("{ESTIMATE} --online"));
    assert!(svg.0.len() < 40_000, "{}", svg.0.len());
    assert!(svg.0.contains("Around the slowest row, 777"));
    let remarks = svg.words("remark");
    assert_eq!(remarks[2..], ["Rows 771 to 782", "Rows 29,989 to 30,000"]);
    assert_eq!(svg.lines("estimate").len(), 24);

    // Shades are drawn from the quickest to the slowest.
    let slowest = svg.lines("leg").pop().unwrap();
    let whole = svg.lines("axis")[0][1].0;
    assert!((slowest[0].0 - 0.4 * whole).abs() < NEAR && (slowest[2].0 - 0.5 * whole).abs() < NEAR);
    let in_map = svg
        .labels("y")
        .into_iter()
        .find(|label| label.0 == "c")
        .unwrap()
        .1
        .1;
    assert!(slowest[0].1 < in_map && in_map < slowest[1].1);
}

#[test]
fn of_a_thousand_events_the_stamped_are_among_those_shown() {
    let name = |index: u32| format!("e{index:04}");
    let places: Vec<_> = (0..999).map(|i| (name(i), name(i + 1), 0, 1.0)).collect();
    let log = "e0000,e0333,e0999\n0,333,999\n";
    let folder = Folder::with(&[("line.json", &graph_file(&places)), ("log.csv", log)]);
    let (svg, _) = Svg::of(&folder, ESTIMATE);
    let x = svg.axis("x");
    assert!(svg.passes("stamp", (x(333.0), svg.level("e0333"))));
    assert_eq!(svg.words("y").len(), 40);
    for (name, (_, y)) in svg.labels("y") {
        assert!(svg.passes("estimate", (x(name[1..].parse().unwrap()), y)));
    }
}

#[test]
fn what_is_unknown_or_unbounded_is_shown_as_such() {
    let (svg, table) = Svg::of(
        &rail("A,exit\n0,\n"),
        &format!("{ESTIMATE} --method enclosure"),
    );
    assert_eq!(table.column("upper"), ["inf"; 8]);
    assert_eq!(svg.lines("unbounded").len(), 8);
    for log in ["A,exit\n", "id,A,exit\nx,,\n"] {
        let (svg, _) = Svg::of(&rail(log), ESTIMATE);
        assert_eq!(svg.words("caption"), ["no event has a time"]);
    }
    for log in [
        "A,exit\n-1e99,\n1e99,\n",
        "A,exit\n1e-300,\n",
        "A,exit\n1e30,\n",
    ] {
        let (svg, _) = Svg::of(&rail(log), ESTIMATE);
        assert_eq!(svg.lines("stamp").len(), log.lines().count() - 1);
    }
}

#[test]
fn names_stay_text_and_long_ones_keep_both_ends() {
    let long = format!("start{}end", "-".repeat(500));
    let model = graph_file(&[("<b>&\"x$y$", long.as_str(), 0, 1.0)]);
    let log = format!("id,{long}\n</text>,5\n");
    let folder = Folder::with(&[("line.json", &model), ("log.csv", &log)]);
    let (svg, _) = Svg::of(&folder, ESTIMATE);
    assert_eq!(
        svg.words("y"),
        ["<b>&\"x$y$", "start---------…----------end"]
    );
    assert_eq!(svg.words("flag"), ["</text>"]);

    let [one, two] = [1, 2].map(|number| format!("{long}{number}{long}"));
    let log = format!("{one}\n5\n");
    let folder = Folder::with(&[
        ("line.json", &graph_file(&[(one, two, 0, 1.0)])),
        ("log.csv", &log),
    ]);
    let names = Svg::of(&folder, ESTIMATE).0.words("y");
    assert!(names[0].contains("end1start") && names[1].contains("end2start"));
}

#[test]
fn a_plot_is_whole_and_replaces_no_other_file_of_the_command() {
    let good = "A,exit\n0,480\n";
    let folder = Folder::with(&[
        ("line.json", example("rail-line")),
        ("log.svg", good),
        ("bad.csv", "A,exit\n0,480\n600,soon\n"),
        ("old.svg", "old"),
    ]);
    let run = |rest: &str| folder.run(&format!("estimate line.json {rest}"));
    run("log.svg --plot log.svg").assert_refused("is an input");
    run("bad.csv --plot old.svg").assert_refused("soon");
    run("log.svg --plot none/plot.svg").assert_refused("cannot write");
    for other in ["--output", "--places", "--save"] {
        run(&format!("log.svg --plot old.svg {other} ./old.svg")).assert_refused("two results");
    }
    let mut command = folder.command("estimate line.json log.svg --plot old.svg".split(' '));
    command.stdout(
        std::fs::File::options()
            .append(true)
            .open(folder.path("old.svg"))
            .unwrap(),
    );
    Outcome::of(command).assert_refused("standard output goes to old.svg");
    assert_eq!(run("log.svg --plot plot.png").status, Some(2));

    let read = |name| std::fs::read_to_string(folder.path(name)).unwrap();
    assert_eq!([read("log.svg"), read("old.svg")], [good, "old"]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4);
}
