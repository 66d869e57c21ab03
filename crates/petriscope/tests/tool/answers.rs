//! `estimate --losses` and `--incidents`.

use crate::harness::{Folder, Outcome};

const LINE: &str = r#"{"format": 1, "event_graph": {"events": ["B", "=C"], "inputs": ["A"], "places": [
    {"from": "A", "to": "B", "delay": {"normal": {"mean": 60, "sd": 5}}},
    {"from": "B", "to": "=C", "delay": {"normal": {"mean": 120, "sd": 5}}}]}}"#;

const LOG: &str = "\
train,A,B,=C
t1,08:00:00,08:01:00,08:03:00
t2,08:10:00,08:11:30,08:13:30
t3,08:20:00,,08:23:40
t4,08:30:00,08:31:15,08:33:15
";

fn folder() -> Folder {
    Folder::with(&[("line.json", LINE), ("log.csv", LOG)])
}

pub(crate) fn table(folder: &Folder, name: &str) -> Outcome {
    Outcome {
        status: None,
        csv: std::fs::read_to_string(folder.path(name)).unwrap(),
        notes: String::new(),
    }
}

#[test]
fn an_incident_lies_on_a_place_or_a_span_whatever_the_method() {
    let folder = folder();
    for options in ["", "--online", "--forecast 2", "--method expectation"] {
        let run = folder.run(&format!(
            "estimate line.json log.csv --incidents i.csv {options}"
        ));
        assert_eq!(run.status, Some(0), "{}", run.notes);
        let found = table(&folder, "i.csv");
        assert_eq!(found.column("id"), ["t2", "t3"]);
        assert_eq!(found.column("time"), ["08:11:30", "08:23:40"]);
        assert_eq!(found.column("kind"), ["place", "span"]);
        assert_eq!(found.column("to"), ["B", "'=C"]);
        assert_eq!(found.numbers("excess"), [30.0, 40.0]);
        // 30 / 5, and 40 / (5√2).
        assert_eq!(found.numbers("surprise"), [6.0, 5.7]);
    }
    folder.run("estimate line.json log.csv --incidents i.csv --surprise 2.5");
    assert_eq!(table(&folder, "i.csv").numbers("row"), [2.0, 3.0, 4.0]);
}

#[test]
fn losses_come_costliest_first_and_leave_forecasts_out() {
    let folder = folder();
    folder.run("estimate line.json log.csv --losses l.csv --forecast 4");
    let losses = table(&folder, "l.csv");
    assert_eq!(losses.column("from"), ["A", "B"]);
    assert_eq!(losses.numbers("lost"), [30.0 + 20.0 + 15.0, 20.0]);
    assert_eq!(losses.numbers("share"), [0.765, 0.235]);
    assert_eq!(losses.numbers("stamped"), [0.75, 0.75]);
}

#[test]
fn the_tables_replace_no_input_and_appear_only_when_whole() {
    let folder = folder();
    let run = |options: &str| folder.run(&format!("estimate line.json log.csv {options}"));
    run("--losses log.csv").assert_refused("is an input");
    run("--losses x.csv --incidents x.csv").assert_refused("two results");
    run("--losses x.csv --method enclosure").assert_refused("--losses needs");
    assert_eq!(run("--incidents x.csv --surprise NaN").status, Some(2));
    std::fs::write(folder.path("log.csv"), format!("{LOG}t5,soon,,\n")).unwrap();
    run("--losses x.csv --incidents y.csv").assert_refused("soon");
    assert!(!folder.path("x.csv").exists() && !folder.path("y.csv").exists());
}
