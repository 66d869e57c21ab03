//! Reading models, logs and readings of several shapes, each at three sizes.

use criterion::{BenchmarkId, Criterion, Throughput};
use petriscope::{Headings, LogLayout, LogReader, Model, Readings};

/// A shape's name, and its file of a given size.
type Shape = (&'static str, fn(usize) -> String);

fn joined(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(between)
}

fn graph(n: usize) -> String {
    let events = joined(n, ",", |i| format!(r#""e{i}""#));
    let delay = r#""tokens": 1, "delay": {"uniform": {"min": 4, "max": 6}}"#;
    let places = joined(n, ",", |i| {
        format!(r#"{{"from": "e{i}", "to": "e{}", {delay}}}"#, (i + 1) % n)
    });
    format!(r#"{{"format": 1, "event_graph": {{"events": [{events}], "places": [{places}]}}}}"#)
}

/// A ring whose last arc leads to `end`.
fn net(n: usize, end: &str) -> String {
    let places = joined(n, ",", |i| format!(r#"{{"name": "p{i}"}}"#));
    let transitions = joined(n, ",", |i| {
        let to = if i + 1 < n {
            &format!("p{}", i + 1)
        } else {
            end
        };
        format!(r#"{{"name": "t{i}", "inputs": {{"p{i}": 1}}, "outputs": {{"{to}": 1}}}}"#)
    });
    format!(
        r#"{{"format": 1, "plausible_net": {{"places": [{places}], "transitions": [{transitions}]}}}}"#
    )
}

fn pnml(n: usize, item: impl Fn(usize) -> String) -> String {
    format!(
        "<pnml><net><place id='p0'/>{}</net></pnml>",
        joined(n, "\n", item)
    )
}

/// A transition from one place to another, and the second place.
fn link(i: usize, from: usize) -> String {
    let to = i + 1;
    format!(
        "<place id='p{to}'><name><text>same</text></name></place><transition id='t{i}'/>\
         <arc source='p{from}' target='t{i}'/><arc source='t{i}' target='p{to}'/>"
    )
}

const MODELS: [Shape; 7] = [
    ("graph", graph),
    ("net", |n| net(n, "p0")),
    ("misspelt", |n| net(n, "q0")),
    ("pnml_line", |n| pnml(n, |i| link(i, i))),
    ("pnml_star", |n| pnml(n, |i| link(i, 0))),
    ("pnml_pages", |n| {
        pnml(2 * n, |i| {
            if i < n {
                format!("<page>{}", link(i, i))
            } else {
                "</page>".into()
            }
        })
    }),
    ("pnml_references", |n| {
        pnml(n, |i| {
            format!("<referencePlace id='p{}' ref='p{}'/>", n - i, n - i - 1)
        })
    }),
];

/// A cell is given its row and its column.
fn wide(rows: usize, columns: usize, cell: fn(usize, usize) -> String) -> String {
    let row = |row| joined(columns, ",", |column| cell(row, column));
    format!(
        "{}\n{}",
        joined(columns, ",", |i| format!("e{i}")),
        joined(rows, "\n", row)
    )
}

fn long(ids: usize, events: usize) -> String {
    let line = |i: usize| format!("{0},e{1},{2}", i % ids, i / ids, 7 * (i % ids) + i / ids);
    format!("id,event,time\n{}", joined(ids * events, "\n", line))
}

fn number(row: usize, column: usize) -> String {
    format!("{}.5", 7 * row + column)
}

fn clock(row: usize, column: usize) -> String {
    let time = 7 * row + column;
    format!(
        "{:02}:{:02}:{:02}",
        time / 3600 % 24,
        time / 60 % 60,
        time % 60
    )
}

fn date(row: usize, column: usize) -> String {
    format!("{} Mar 2024 {}", 1 + row % 28, clock(row, column))
}

/// Each has ten stamps for a unit of size.
const LOGS: [Shape; 7] = [
    ("tall", |n| wide(n, 10, number)),
    ("tall_dates", |n| wide(n, 10, date)),
    ("wide", |n| wide(100, n / 10, number)),
    ("wide_clocks", |n| wide(100, n / 10, clock)),
    ("wide_dates", |n| wide(100, n / 10, date)),
    ("long_ids", |n| long(n, 10)),
    ("long_events", |n| long(10, n)),
];

/// A net that reads so many columns, and a file with a row for each unit.
fn fleet(units: usize, columns: usize) -> (String, String) {
    let transitions = joined(columns, ",", |i| {
        let reading = format!(r#"{{"column": "c{i}", "of": "x", "noise": 0}}"#);
        format!(r#"{{"name": "t{i}", "inputs": {{"p": 1}}, "density": {{"reading": {reading}}}}}"#)
    });
    let net = format!(
        r#""variables": ["x"], "places": [{{"name": "p", "density": 0}}], "transitions": [{transitions}]"#
    );
    let rows = joined(units, "\n", |i| format!("u{i},1{}", ",2.5".repeat(columns)));
    (
        format!(r#"{{"format": 1, "plausible_net": {{{net}}}}}"#),
        format!(
            "unit,time,{}\n{rows}",
            joined(columns, ",", |i| format!("c{i}"))
        ),
    )
}

fn count_rows(file: &[u8], layout: &LogLayout) -> usize {
    let mut log = LogReader::discover(file, layout).expect("a log");
    std::iter::from_fn(|| log.next_row().expect("a row").map(drop)).count()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("read");
    for size in [20, 10_000, 100_000] {
        let mut time = |name: &str, file: &str, read: &dyn Fn(&[u8])| {
            group.throughput(Throughput::Bytes(file.len() as u64));
            group.bench_function(BenchmarkId::new(name, size), |b| {
                b.iter(|| read(file.as_bytes()));
            });
        };
        for (name, file) in MODELS {
            time(name, &file(size), &|file| {
                assert_eq!(Model::read(file).is_err(), name == "misspelt");
            });
        }
        for (name, file) in LOGS {
            let mut layout = LogLayout::default();
            layout.long = "id,event,time"
                .parse()
                .ok()
                .filter(|_| name.starts_with("long"));
            time(name, &file(size), &|file| {
                assert!(count_rows(file, &layout) >= 10);
            });
        }
        for (name, (net, file)) in [("units", fleet(size, 1)), ("sensors", fleet(10, size / 10))] {
            let Ok(Model::Net(net)) = Model::read(net.as_bytes()) else {
                panic!("not a net");
            };
            time(name, &file, &|file| {
                drop(Readings::read(file, &net, Headings::default()).expect("readings"));
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
