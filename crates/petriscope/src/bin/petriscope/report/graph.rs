//! The report on an event graph's long-run pace.

use std::io::{self, Write};

use maxplus_core::{EventGraph, SteadyState};
use particle_density::Distribution;
use petriscope::{is_constant, mean_delay, rounded};
use serde::Serialize;
use umpl_filter::ExpectedCycleTime;

use super::Align::{Left, Right};
use super::{Report, SHOWN, circuit, table};

/// The most places with one slack in a table that cannot hold every place.
const SHOWN_ALIKE: usize = 10;

/// The cycle time, bottleneck and slacks of an event graph.
#[derive(Serialize)]
pub(crate) struct GraphReport<'a> {
    #[serde(skip)]
    graph: &'a EventGraph<Distribution>,
    cycle_time: Option<f64>,
    expected_cycle_time: Option<Expected>,
    throughput: f64,
    critical_circuit: Vec<&'a str>,
    critical_places: &'a [usize],
    tied: bool,
    events: Vec<EventLine<'a>>,
    places: Vec<PlaceLine<'a>>,
}

#[derive(Clone, Copy, Serialize)]
struct Expected {
    mean: f64,
    lower: f64,
    upper: f64,
}

#[derive(Serialize)]
struct EventLine<'a> {
    name: &'a str,
    cycle_time: Option<f64>,
}

#[derive(Serialize)]
struct PlaceLine<'a> {
    from: &'a str,
    to: &'a str,
    tokens: u32,
    delay: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    slack: Option<f64>,
}

impl<'a> GraphReport<'a> {
    /// Gathers the report, without slacks. `steady` must be this graph's at mean delays.
    pub(crate) fn new(graph: &'a EventGraph<Distribution>, steady: &'a SteadyState) -> Self {
        let name = |&event: &usize| graph.events()[event].name();
        let events = graph.events().iter().zip(steady.event_cycle_times());
        let events = events.map(|(event, &cycle_time)| EventLine {
            name: event.name(),
            cycle_time,
        });
        let places = graph.places().iter().map(|place| PlaceLine {
            from: name(&place.from),
            to: name(&place.to),
            tokens: place.tokens,
            delay: place.delay.mean(),
            slack: None,
        });
        Self {
            graph,
            cycle_time: steady.cycle_time(),
            expected_cycle_time: None,
            throughput: steady.throughput(),
            critical_circuit: steady.bottleneck_events().iter().map(name).collect(),
            critical_places: steady.bottleneck_places(),
            tied: steady.is_tied(),
            events: events.collect(),
            places: places.collect(),
        }
    }

    /// Adds the simulated cycle time. Chance alone can put a figure below the cycle time at mean
    /// delays, which bounds it (Jensen's inequality), so that is raised to it.
    pub(crate) fn with_expected(mut self, expected: ExpectedCycleTime) -> Self {
        self.expected_cycle_time = self.cycle_time.map(|least| Expected {
            mean: expected.mean.max(least),
            lower: expected.interval.0.max(least),
            upper: expected.interval.1.max(least),
        });
        self
    }

    /// Adds the slack of each place.
    pub(crate) fn with_slacks(mut self, slacks: &[f64]) -> Self {
        for (place, &slack) in self.places.iter_mut().zip(slacks) {
            place.slack = Some(slack);
        }
        self
    }

    /// Writes a table of the tightest places, if there are slacks and a circuit.
    pub(crate) fn write_slacks(&self, text: &mut dyn Write) -> io::Result<()> {
        let places = self.places.iter().enumerate();
        let places = places.filter_map(|(index, place)| Some((place.slack?, index)));
        let mut places: Vec<_> = places.collect();
        if places.is_empty() || self.cycle_time.is_none() {
            return Ok(());
        }
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let line = |&(slack, index): &(f64, usize)| {
            let PlaceLine { from, to, .. } = self.places[index];
            [
                figure(slack),
                mean_delay(&self.graph.places()[index].delay, 6),
                self.places[index].tokens.to_string(),
                format!("{from} → {to}"),
            ]
        };
        let mut lines = Vec::new();
        let most = if places.len() > SHOWN {
            SHOWN_ALIKE
        } else {
            SHOWN
        };
        let mut more = places.len();
        for alike in places.chunk_by(|a, b| a.0 == b.0 || figure(a.0) == figure(b.0)) {
            if lines.len() >= SHOWN {
                break;
            }
            let shown = alike.len().min(most).min(SHOWN - lines.len());
            lines.extend(alike[..shown].iter().map(line));
            if shown < alike.len() {
                let rest = format!("({} more with this slack)", alike.len() - shown);
                lines.push([figure(alike[0].0), String::new(), String::new(), rest]);
            }
            more -= alike.len();
        }
        writeln!(
            text,
            "\nSlack is how much one delay can grow before the cycle time does."
        )?;
        let columns = [
            ("slack", Right),
            ("delay", Right),
            ("tokens", Right),
            ("place", Left),
        ];
        table(text, columns, lines)?;
        if more > 0 {
            writeln!(text, "and {more} more; --json lists them all")?;
        }
        Ok(())
    }
}

impl Report for GraphReport<'_> {
    /// All but the slacks.
    fn write_text(&self, text: &mut dyn Write) -> io::Result<()> {
        let Some(cycle_time) = self.cycle_time else {
            return writeln!(
                text,
                "The graph has no circuit, so it has no cycle time.\n\
                 Only its inputs limit its throughput, and every place's slack is unbounded."
            );
        };
        let places = self.critical_places.iter().map(|&at| &self.places[at]);
        let delay: f64 = places.clone().map(|place| place.delay).sum();
        let tokens: u64 = places.map(|place| u64::from(place.tokens)).sum();
        let constant = self.graph.places().iter().all(|p| is_constant(&p.delay));
        let basis = if constant { "" } else { ", at mean delays" };
        let throughput = if cycle_time > 0.0 {
            format!("{} rows per unit of time{basis}", figure(self.throughput))
        } else {
            "unbounded, since no circuit takes time".into()
        };
        writeln!(text, "Cycle time  {} per row{basis}", figure(cycle_time))?;
        if let Some(Expected { mean, lower, upper }) = self.expected_cycle_time {
            let [mean, lower, upper] = [mean, lower, upper].map(|time| rounded(time, 5));
            writeln!(
                text,
                "Expected    {mean} per row under random delays (95%: {lower} to {upper})"
            )?;
        }
        writeln!(
            text,
            "Throughput  {throughput}\n\
             Bottleneck  {} (delay {}, tokens {tokens})",
            circuit(&self.critical_circuit),
            figure(delay),
        )?;
        if self.tied {
            let warning =
                "Other circuits are as slow, so speeding up this one alone gains nothing.";
            writeln!(text, "            {warning}")?;
        }
        Ok(())
    }
}

fn figure(value: f64) -> String {
    if value == f64::INFINITY {
        "unbounded".into()
    } else {
        rounded(value, 6)
    }
}
