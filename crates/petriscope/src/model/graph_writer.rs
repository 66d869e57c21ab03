//! Event graphs as model files, laid out for people to edit.

use std::io::{self, Write};

use maxplus_core::{ClassDelay, EventGraph};
use particle_density::Distribution;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::graph::ONLY_CLASS;
use crate::Error;
use crate::text::exact;

/// Writes a model file that [`Model::read`](crate::Model::read) reads back as the same graph, with
/// its inputs numbered last and its numbers to 15 digits.
///
/// # Errors
/// If `output` cannot be written.
pub fn write_graph(graph: &EventGraph<Distribution>, mut output: impl Write) -> Result<(), Error> {
    let (events, classes) = (graph.events(), graph.classes());
    let names = |is_input: bool| {
        let chosen = events.iter().filter(|event| event.is_input() == is_input);
        let names: Vec<_> = chosen.map(|event| quoted(event.name())).collect();
        (!is_input || !names.is_empty()).then(|| format!("[{}]", names.join(", ")))
    };
    let timed = events
        .iter()
        .filter(|event| event.initial().get().is_finite());
    let initial = timed.map(|event| (event.name(), event.initial().get().to_string()));
    let shares = classes
        .iter()
        .map(|class| (&*class.name, number(class.share)));
    let has_classes = classes.iter().any(|class| class.name != ONLY_CLASS);
    let places = (0..graph.places().len()).map(|index| format!("\n      {}", place(graph, index)));
    let places = format!("[{}\n    ]", places.collect::<Vec<_>>().join(","));
    let keys = [
        ("events", names(false)),
        ("inputs", names(true)),
        ("initial", Some(object(initial)).filter(|text| text != "{}")),
        ("classes", has_classes.then(|| object(shares))),
        ("places", Some(places)),
    ];
    let lines = keys.into_iter();
    let lines: Vec<_> = lines
        .filter_map(|(key, value)| Some(format!("    \"{key}\": {}", value?)))
        .collect();
    let body = lines.join(",\n");
    let text = format!("{{\n  \"format\": 1,\n  \"event_graph\": {{\n{body}\n  }}\n}}\n");
    Ok(output.write_all(text.as_bytes())?)
}

/// What all classes have in common stands in the place itself, and the rest under `by_class`.
fn place(graph: &EventGraph<Distribution>, index: usize) -> String {
    let (place, classes) = (&graph.places()[index], graph.classes());
    let name = |event: usize| quoted(graph.events()[event].name());
    let mut own = vec![("from", name(place.from)), ("to", name(place.to))];
    own.extend((place.tokens > 0).then(|| ("tokens", place.tokens.to_string())));
    let all: Vec<_> = classes
        .iter()
        .map(|class| keys(&class.delays[index]))
        .collect();
    let is_common = |key: &(&str, String)| all.iter().all(|keys| keys.contains(key));
    match all.first() {
        Some(first) => own.extend(first.iter().filter(|key| is_common(key)).cloned()),
        None => own.push(("delay", delay(&place.delay))),
    }
    if !all.iter().flatten().all(is_common) {
        let lines = classes.iter().zip(&all).map(|(class, keys)| {
            let keys = keys.iter().filter(|key| !is_common(key)).cloned();
            format!("\n        {}: {}", quoted(&class.name), object(keys))
        });
        let lines = lines.collect::<Vec<_>>().join(",");
        own.push(("by_class", format!("{{{lines}\n      }}")));
    }
    object(own)
}

fn keys(law: &ClassDelay<Distribution>) -> Vec<(&'static str, String)> {
    let mut keys = vec![("delay", delay(&law.usual))];
    if !law.loadings.is_empty() {
        keys.push(("loadings", inline(&law.loadings)));
    }
    if let Some(hold_up) = &law.hold_up {
        let probability = ("probability", exact(hold_up.probability));
        keys.push((
            "hold_up",
            object([probability, ("extra", delay(&hold_up.extra))]),
        ));
    }
    keys
}

/// In full if rounding would spoil it, as by merging two parameters that must differ.
fn delay(law: &Distribution) -> String {
    if let Distribution::Constant(constant) = law {
        return number(constant.value());
    }
    let short = inline(law);
    match serde_json::from_str::<Distribution>(&short) {
        Ok(_) => short,
        Err(_) => serde_json::to_string(law).unwrap_or(short),
    }
}

fn inline(value: &impl Serialize) -> String {
    let mut text = Vec::new();
    let written = value.serialize(&mut Serializer::with_formatter(&mut text, Spaced));
    written.expect("numbers and laws always have a written form");
    String::from_utf8_lossy(&text).into()
}

/// JSON on one line, with a space after each comma and colon.
struct Spaced;

impl Formatter for Spaced {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        out.write_all(number(value).as_bytes())
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

fn object<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let entries = entries.into_iter();
    let entries = entries.map(|(key, value)| format!("{}: {value}", quoted(key)));
    format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
}

fn quoted(name: &str) -> String {
    inline(&name)
}

/// To 15 digits, which hides the rounding of weights that were scaled to add up to 1.
fn number(value: f64) -> String {
    let short = format!("{value:.14e}").parse().ok();
    exact(
        short
            .filter(|short: &f64| short.is_finite())
            .unwrap_or(value),
    )
}
