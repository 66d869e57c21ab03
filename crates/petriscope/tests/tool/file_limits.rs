//! Files past a limit are refused by its name, and those just within it are read.

use std::io::{self, Read};

use petriscope::{LogLayout, LogReader, Model};

use crate::harness::Folder;

/// The start, and then the same text without end.
fn endless(start: &'static str, again: &str) -> impl Read + use<> {
    struct Cycle(io::Cursor<String>);
    impl Read for Cycle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0
                .set_position(self.0.position() % self.0.get_ref().len() as u64);
            self.0.read(buffer)
        }
    }
    start.as_bytes().chain(Cycle(io::Cursor::new(
        again.repeat(1 + 65_536 / again.len()),
    )))
}

#[track_caller]
fn assert_past(file: &str, limit: &str) {
    let error = Model::read(file.as_bytes()).unwrap_err().to_string();
    assert!(
        error.contains(&format!("past the limit of {limit}")),
        "{error}"
    );
}

fn net(keys: &str) -> String {
    format!(r#"{{"format": 1, "plausible_net": {{{keys}}}}}"#)
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn a_model_without_end_is_refused() {
    let error = Model::read(io::repeat(0)).unwrap_err().to_string();
    assert!(error.contains("limit of 256 MiB"), "{error}");
}

#[test]
fn a_list_is_refused_just_past_its_limit() {
    let variables = |count| {
        net(&format!(
            r#""places": [], "variables": [{}]"#,
            list(count, |i| format!(r#""x{i}""#))
        ))
    };
    Model::read(variables(1000).as_bytes()).unwrap();
    assert_past(&variables(1001), "1000 entries");
    let events = r#""","#.repeat(1_000_000);
    assert_past(
        &format!(r#"{{"event_graph": {{"events": [{events}""]}}}}"#),
        "1000000 entries",
    );
    assert_past(&"[".repeat(16_000_001), "16000000 values");
}

#[test]
fn a_small_model_that_would_take_much_memory_is_refused() {
    let graph = |classes, places| {
        let classes = list(classes, |i| format!(r#""c{i}": 1"#));
        let places = list(places, |_| r#"{"from": "a", "to": "b", "delay": 1}"#.into());
        format!(
            r#"{{"format": 1, "event_graph": {{"events": ["a", "b"], "classes": {{{classes}}}, "places": [{places}]}}}}"#
        )
    };
    Model::read(graph(64, 1).as_bytes()).unwrap();
    assert_past(&graph(65, 1), "64 classes");
    assert_past(&graph(2000, 2000), "2000000 classes × places");

    let drawn = r#"{"mixture": [{"density": 0}, {"density": {"region": "x^2 < 1"}}]}"#;
    let places = list(1001, |i| {
        format!(r#"{{"name": "p{i}", "density": {drawn}}}"#)
    });
    assert_past(
        &net(&format!(r#""variables": ["x"], "places": [{places}]"#)),
        "100000000 numbers",
    );
    let guard = "1+".repeat(9 << 20);
    let guarded = format!(r#""places": [], "transitions": [{{"name": "t", "guard": "{guard}"}}]"#);
    assert_past(&net(&guarded), "16 MiB of expressions");

    let name = "x".repeat(1 << 20);
    let arcs = list(257, |i| {
        format!("<transition id='t{i}'/><arc source='p' target='t{i}'/>")
    });
    assert_past(
        &format!("<pnml><net><place id='p' name='{name}'/>{arcs}</net></pnml>"),
        "256 MiB of names",
    );
}

#[test]
fn nesting_is_refused_past_its_limit() {
    let nested = |depth| {
        let density = r#"{"mixture": [{"density": "#.repeat(depth) + "1" + &"}]}".repeat(depth);
        net(&format!(
            r#""variables": ["x"], "places": [{{"name": "p", "density": {density}}}]"#
        ))
    };
    Model::read(nested(41).as_bytes()).unwrap();
    assert_past(&nested(42), "127 lists and objects");
    assert_past(&"<graphics>".repeat(1_000_001), "1000000 elements within");
}

#[test]
fn entities_cannot_swell_a_file() {
    let level = |i: usize| format!("<!ENTITY e{} '{}'>", i + 1, format!("&e{i};").repeat(10));
    let tower: String = (0..8).map(level).collect();
    let long = "x".repeat(100_000);
    for (entities, uses, limit) in [
        (
            format!("<!ENTITY e0 '{}'>{tower}", &long[..100]),
            "&e8;".into(),
            "4 MiB of entities",
        ),
        (
            format!("<!ENTITY e '{long}'>"),
            "&e;".repeat(100_000),
            "4 MiB of entities",
        ),
    ] {
        for body in [
            format!("<pnml>{uses}</pnml>"),
            format!("<pnml id='{uses}'/>"),
        ] {
            assert_past(&format!("<!DOCTYPE pnml [{entities}]>{body}"), limit);
        }
    }
    assert_past(
        "<!DOCTYPE pnml [<!ENTITY e '&e;'>]><pnml>&e;</pnml>",
        "10 entities",
    );
}

#[test]
fn a_trillion_tokens_in_a_net_are_a_number_and_take_no_memory() {
    let file = net(
        r#""clock": "continuous", "places": [{"name": "p", "tokens": 1e12}], "transitions":
           [{"name": "t", "inputs": {"p": 1}, "delay": 1, "servers": "infinite"}]"#,
    );
    let folder = Folder::with(&[
        ("all.json", &file),
        ("one.json", &file.replace(r#""infinite""#, "1")),
    ]);
    assert_eq!(
        folder.run("run one.json --steps 1").numbers("p"),
        [1e12, 1e12 - 1.0]
    );
    folder
        .run("run all.json --steps 1")
        .assert_refused("1000000");
}

#[test]
fn a_log_without_end_is_refused() {
    let mut long = LogLayout::default();
    long.long = "id,stop,time".parse().ok();
    let (wide, row) = (LogLayout::default(), "1,2\n".repeat(200).leak());
    let top = format!("A,B\n{row}").leak();
    for (input, layout, message) in [
        (
            endless("", "x"),
            &wide,
            "line 1: this is past the limit of 16 MiB in a line",
        ),
        (
            endless(top, "x"),
            &wide,
            "line 202: this is past the limit of 16 MiB",
        ),
        (
            endless("id,stop,time\n\"", "a,b,c\n"),
            &long,
            "line 2: this is past the limit of 16 MiB",
        ),
        (endless("id,stop,time\n", "\n"), &long, "limit of 16 MiB"),
    ] {
        let error = LogReader::discover(input, layout).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let error = LogReader::discover(",".repeat(1 << 20).as_bytes(), &wide).unwrap_err();
    assert!(
        error.to_string().contains("limit of 1048576 columns"),
        "{error}"
    );
}
