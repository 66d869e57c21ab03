//! The report on an event graph's long-run pace.

use std::io::{self, BufWriter, Write};

use maxplus_core::{EventGraph, SteadyState};
use particle_density::Distribution;
use serde::Serialize;
use umpl_filter::ExpectedCycleTime;

use crate::text::{is_constant, mean_delay, rounded};

/// The most places in the text's table, and the most events in its circuit.
const SHOWN: usize = 50;

/// The most places with one slack in a table that cannot hold every place.
const SHOWN_ALIKE: usize = 10;

/// The cycle time, bottleneck and slacks of an event graph, as text or JSON.
#[derive(Debug, Serialize)]
pub struct GraphReport<'a> {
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

#[derive(Clone, Copy, Debug, Serialize)]
struct Expected {
    mean: f64,
    lower: f64,
    upper: f64,
}

#[derive(Debug, Serialize)]
struct EventLine<'a> {
    name: &'a str,
    cycle_time: Option<f64>,
}

#[derive(Debug, Serialize)]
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
    pub fn new(graph: &'a EventGraph<Distribution>, steady: &'a SteadyState) -> Self {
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
    pub fn set_expected(&mut self, expected: ExpectedCycleTime) {
        self.expected_cycle_time = self.cycle_time.map(|least| Expected {
            mean: expected.mean.max(least),
            lower: expected.interval.0.max(least),
            upper: expected.interval.1.max(least),
        });
    }

    /// Adds the slack of each place.
    pub fn set_slacks(&mut self, slacks: &[f64]) {
        for (place, &slack) in self.places.iter_mut().zip(slacks) {
            place.slack = Some(slack);
        }
    }

    /// Writes every figure in full. One that is unbounded or does not exist is `null`.
    ///
    /// # Errors
    /// Those of `output`.
    pub fn write_json(&self, output: impl Write) -> io::Result<()> {
        write_json(self, output)
    }

    /// Writes the cycle time, the throughput and the bottleneck.
    ///
    /// # Errors
    /// Those of `output`.
    pub fn write_summary(&self, mut output: impl Write) -> io::Result<()> {
        let Some(cycle_time) = self.cycle_time else {
            return writeln!(
                output,
                "The graph has no circuit, so it has no cycle time.\n\
                 Only its inputs limit its throughput, and every place's slack is unbounded."
            );
        };
        let circuit = self.critical_places.iter().map(|&at| &self.places[at]);
        let delay: f64 = circuit.clone().map(|place| place.delay).sum();
        let tokens: u64 = circuit.map(|place| u64::from(place.tokens)).sum();
        let constant = self.graph.places().iter().all(|p| is_constant(&p.delay));
        let basis = if constant { "" } else { ", at mean delays" };
        let throughput = if cycle_time > 0.0 {
            format!("{} rows per unit of time{basis}", figure(self.throughput))
        } else {
            "unbounded, since no circuit takes time".into()
        };
        writeln!(output, "Cycle time  {} per row{basis}", figure(cycle_time))?;
        if let Some(Expected { mean, lower, upper }) = self.expected_cycle_time {
            let [mean, lower, upper] = [mean, lower, upper].map(|time| rounded(time, 5));
            writeln!(
                output,
                "Expected    {mean} per row under random delays (95%: {lower} to {upper})"
            )?;
        }
        writeln!(
            output,
            "Throughput  {throughput}\n\
             Bottleneck  {} (delay {}, tokens {tokens})",
            self.bottleneck(),
            figure(delay),
        )?;
        if self.tied {
            let warning =
                "Other circuits are as slow, so speeding up this one alone gains nothing.";
            writeln!(output, "            {warning}")?;
        }
        Ok(())
    }

    fn bottleneck(&self) -> String {
        let events = &self.critical_circuit;
        let (shown, hidden) = events.split_at(events.len().min(SHOWN));
        let rest = format!("({} more)", hidden.len());
        let mut words = shown.to_vec();
        words.extend((!hidden.is_empty()).then_some(rest.as_str()));
        words.extend(events.first());
        words.join(" → ")
    }

    /// Writes a table of the tightest places, if there are slacks and a circuit.
    ///
    /// # Errors
    /// Those of `output`.
    pub fn write_slacks(&self, mut output: impl Write) -> io::Result<()> {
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
        let mut lines = vec![["slack", "delay", "tokens", "place"].map(String::from)];
        let most = if places.len() > SHOWN {
            SHOWN_ALIKE
        } else {
            SHOWN
        };
        let mut more = places.len();
        for alike in places.chunk_by(|a, b| figure(a.0) == figure(b.0)) {
            if lines.len() > SHOWN {
                break;
            }
            let shown = alike.len().min(most).min(SHOWN + 1 - lines.len());
            lines.extend(alike[..shown].iter().map(line));
            if shown < alike.len() {
                let rest = format!("({} more with this slack)", alike.len() - shown);
                lines.push([figure(alike[0].0), String::new(), String::new(), rest]);
            }
            more -= alike.len();
        }
        let width = |column: usize| lines.iter().map(|line| line[column].len()).max();
        let [a, b, c] = [0, 1, 2].map(|column| width(column).unwrap_or(0));
        writeln!(
            output,
            "\nSlack is how much one delay can grow before the cycle time does.\n"
        )?;
        for [slack, delay, tokens, place] in &lines {
            writeln!(output, "{slack:>a$}  {delay:>b$}  {tokens:>c$}  {place}")?;
        }
        if more > 0 {
            writeln!(output, "and {more} more; --json lists them all")?;
        }
        Ok(())
    }
}

pub(crate) fn write_json(report: &impl Serialize, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    serde_json::to_writer_pretty(&mut output, report)?;
    writeln!(output)?;
    output.flush()
}

fn figure(value: f64) -> String {
    if value == f64::INFINITY {
        "unbounded".into()
    } else {
        rounded(value, 6)
    }
}
