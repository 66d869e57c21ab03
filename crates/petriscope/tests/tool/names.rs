//! Whatever a name holds, it stays text in every output.

use serde_json::{Value, json};

use crate::harness::{Folder, Outcome};

/// Each name, and its cell in CSV.
const NAMES: [(&str, &str); 6] = [
    (r#"<b>&"]]>$y$\n工"#, r#"<b>&"]]>$y$\n工"#),
    ("=1+1", "'=1+1"),
    ("+1", "'+1"),
    ("-x", "'-x"),
    ("@a", "'@a"),
    ("'=1", "''=1"),
];

/// No event can be called so, but a node of a net can.
const CONTROLS: [(&str, &str); 2] = [("a\nb\u{1b}[1m", "a\nb\u{1b}[1m"), ("\t=1", "'\t=1")];

/// A folder, and the name that its outputs must hold.
struct Probe {
    folder: Folder,
    name: &'static str,
    cell: &'static str,
}

fn csv_of(lines: &[Vec<String>]) -> String {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for line in lines {
        csv.write_record(line).unwrap();
    }
    String::from_utf8(csv.into_inner().unwrap()).unwrap()
}

impl Probe {
    /// `NAME` in the line stands for the name.
    fn run(&self, line: &str) -> String {
        let words: Vec<_> = (line.split(' ').map(|word| word.replace("NAME", self.name))).collect();
        let outcome = Outcome::of(self.folder.command(words.iter().map(String::as_str)));
        assert_eq!(outcome.status, Some(0), "{words:?}: {}", outcome.notes);
        assert!(!outcome.notes.contains(['\t', '\u{1b}']));
        outcome.csv
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.path(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::write(self.folder.path(file), text).unwrap();
    }

    fn visible(&self) -> String {
        self.name.replace(char::is_control, "�")
    }

    #[track_caller]
    fn csv(&self, text: &str) {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.has_headers(false).from_reader(text.as_bytes());
        let lines: Vec<_> = reader.into_records().map(Result::unwrap).collect();
        assert!(
            lines.iter().flatten().any(|cell| cell == self.cell),
            "{text}"
        );
        for cell in lines.iter().flatten() {
            let is_negative = cell.parse().is_ok_and(f64::is_sign_negative);
            assert!(
                is_negative || !cell.starts_with(['=', '+', '-', '@', '\t', '\r']),
                "{cell}"
            );
        }
    }

    #[track_caller]
    fn xml(&self, text: &str) {
        let document = roxmltree::Document::parse(text).unwrap();
        let mut texts = document.descendants().filter_map(|node| node.text());
        assert!(texts.any(|text| text.contains(&self.visible())), "{text}");
    }

    #[track_caller]
    fn json(&self, text: &str) {
        let value: Value = serde_json::from_str(text).unwrap();
        assert!(
            value.to_string().contains(&json!(self.name).to_string()),
            "{text}"
        );
    }

    /// The text report and the JSON of a command.
    #[track_caller]
    fn reports(&self, line: &str) {
        let text = self.run(line);
        assert!(
            text.contains(&self.visible()) && !text.contains(['\t', '\u{1b}']),
            "{text}"
        );
        self.json(&self.run(&format!("{line} --json")));
    }

    /// A label of DOT is a quoted string with these three escapes, in which entities count too.
    #[track_caller]
    fn drawings(&self, model: &str) {
        self.xml(&self.run(&format!("draw {model}")));
        let dot = self.run(&format!("draw {model} --dot"));
        let mut labels = dot.split("[label=").skip(1).map(|rest| {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            strings.next().unwrap().unwrap().replace("&amp;", "&")
        });
        assert!(
            labels.any(|label| label.lines().any(|line| line == self.visible())),
            "{dot}"
        );
    }
}

#[test]
fn events_ids_and_classes_stay_text() {
    for (name, cell) in NAMES {
        let delay = json!({"uniform": {"min": 1, "max": 2}});
        let places = json!([
            {"from": "z", "to": name, "delay": delay},
            {"from": name, "to": "z", "tokens": 1, "delay": delay}
        ]);
        let graph = json!({"events": ["z", name], "initial": {name: 0}, "places": places});
        let model = json!({"format": 1, "event_graph": graph}).to_string();
        let folder = Folder::with(&[("graph.json", &model)]);
        let probe = Probe { folder, name, cell };
        probe.drawings("graph.json");
        probe.reports("analyze graph.json --rows 0");

        let log = probe.run("simulate graph.json --rows 12");
        probe.csv(&log);
        probe.write("log.csv", &log);
        probe.reports("backtest log.csv --structure graph.json --observe z");
        probe.write("log.csv", &(log + ",900\n"));
        let estimates = probe.run(
            "estimate graph.json log.csv --places p.csv --losses l.csv --incidents i.csv --plot e.svg",
        );
        assert_eq!(
            estimates.matches(",observed,").count() / 2,
            12,
            "{estimates}"
        );
        for table in ["p.csv", "l.csv", "i.csv"] {
            probe.csv(&probe.read(table));
        }
        probe.csv(&estimates);
        probe.xml(&probe.read("e.svg"));
        probe.write("log.csv", &estimates);
        let again = probe.run("estimate graph.json log.csv --long row,event,estimate");
        assert!(!again.contains(",estimated,"), "{again}");

        // Now the name is an id and a class.
        let line = |k: u32| {
            let [start, end] = [9 * k, 9 * k + 3 + k % 2 * 2 + k % 3].map(|time| time.to_string());
            let label = [cell, "other"][k as usize % 2].to_owned();
            vec![label.clone(), label, start, end]
        };
        let mut lines = vec![["id", "kind", "a", "b"].map(String::from).to_vec()];
        lines.extend((0..16).map(line));
        probe.write("log.csv", &csv_of(&lines));
        probe.write("fitted.json", &probe.run("fit log.csv --class kind"));
        probe.csv(&probe.run("estimate fitted.json log.csv --plot e.svg"));
        probe.xml(&probe.read("e.svg"));
    }
}

#[test]
fn places_and_transitions_stay_text() {
    for (name, cell) in NAMES.into_iter().chain(CONTROLS) {
        let take =
            |suffix, weight| json!({"name": format!("{name}{suffix}"), "inputs": {name: weight}});
        let transitions = [take("t", 1), take("u", 2)];
        let net = json!({"places": [{"name": name, "tokens": 1}], "transitions": transitions});
        let model = json!({"format": 1, "plausible_net": net}).to_string();
        let folder = Folder::with(&[("net.json", &model)]);
        let probe = Probe { folder, name, cell };
        probe.drawings("net.json");
        probe.csv(&probe.run("run net.json --why --plot run.svg"));
        probe.xml(&probe.read("run.svg"));
        probe.reports("run net.json --runs 2");
        let pnml = probe.run("export net.json");
        probe.xml(&pnml);
        probe.write("net.pnml", &pnml);
        probe.reports("analyze net.pnml");
    }
}

#[test]
fn variables_units_columns_and_limits_stay_text() {
    for (name, cell) in NAMES {
        let quote = if name.contains('\'') { '"' } else { '\'' };
        let (variable, law) = (
            format!("{quote}{name}{quote}"),
            json!({"normal": {"mean": 0, "sd": 1}}),
        );
        let density = json!({"reading": {"column": name, "of": variable, "noise": law}});
        let net = json!({
            "variables": [name],
            "places": [{"name": format!("{name}p"), "density": law}],
            "transitions": [{"name": "t", "inputs": {format!("{name}p"): 1}, "density": density}]
        });
        let lines = [["unit", "time", cell], [cell, "1", "50"]];
        let folder = Folder::with(&[
            (
                "net.json",
                &json!({"format": 1, "plausible_net": net}).to_string(),
            ),
            (
                "in.csv",
                &csv_of(&lines.map(|line| line.map(String::from).to_vec())),
            ),
        ]);
        let probe = Probe { folder, name, cell };
        let life = format!("life net.json in.csv --particles 9 --place=NAMEp --limit {variable}>1");
        for line in ["run net.json --data in.csv --why", &life] {
            probe.csv(&probe.run(&format!("{line} --plot plot.svg")));
            probe.xml(&probe.read("plot.svg"));
        }
    }
}

#[test]
fn fit_writes_no_model_that_cannot_be_read() {
    let rows = (0..20).map(|k| format!("{},{}\n", 9 * k, 9 * k + 3 + k % 4));
    let log = rows.fold("a,b\u{1b}c\n".to_owned(), |log, row| log + &row);
    let outcome = Folder::with(&[("log.csv", &log)]).run("fit log.csv");
    outcome.assert_refused("control character");
    assert!(!outcome.notes.contains('\u{1b}'));
}
