//! The report on a net's state space, and on its pace if it is an event graph.

use std::io::{self, Write};

use indexmap::IndexMap;
use petriscope::{is_constant, list, printable, rounded};
use ppn_engine::{Caveat, Kind, Net, Reach, StateSpace, Transition};
use serde::Serialize;

use super::{Report, circuit, joined};
use crate::pace::at_means;

/// The markings, deadlocks and bounds of a net. After a search that stopped at its limit the
/// counts are `null`, and `at_least` holds those so far.
#[derive(Serialize)]
pub(crate) struct NetReport<'a> {
    complete: bool,
    states: Option<u64>,
    edges: Option<u64>,
    deadlocks: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at_least: Option<Counts>,
    exact: bool,
    notes: Vec<String>,
    deadlock: Option<Deadlock<'a>>,
    bounds: Option<IndexMap<&'a str, u64>>,
    never_fire: Option<Vec<&'a str>>,
    #[serde(flatten)]
    pace: Option<Pace<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_cycle_time: Option<String>,
    #[serde(skip)]
    counts: Counts,
    #[serde(skip)]
    net: &'a Net,
}

#[derive(Clone, Copy, Serialize)]
struct Counts {
    states: u64,
    edges: u64,
    deadlocks: u64,
}

#[derive(Serialize)]
struct Deadlock<'a> {
    way: Vec<&'a str>,
    /// The places that hold tokens.
    marking: IndexMap<&'a str, u64>,
}

#[derive(Serialize)]
struct Pace<'a> {
    cycle_time: f64,
    throughput: f64,
    critical_circuit: Vec<&'a str>,
}

impl<'a> NetReport<'a> {
    /// Gathers the report, without a cycle time. `reach` must be from a search of this net.
    pub(crate) fn new(net: &'a Net, reach: &Reach) -> Self {
        let (Reach::Complete(space) | Reach::Partial(space)) = reach;
        let complete = matches!(reach, Reach::Complete(_));
        let counts = Counts {
            states: space.states,
            edges: space.edges,
            deadlocks: space.deadlocks,
        };
        let names = |indices: &[usize]| -> Vec<_> {
            let name = |&index: &usize| net.transitions()[index].name();
            indices.iter().map(name).collect()
        };
        let by_place = |tokens: &[u64]| -> IndexMap<_, _> {
            let places = net.symbolic_places().iter().map(ppn_engine::Place::name);
            places.zip(tokens.iter().copied()).collect()
        };
        let deadlock = space.nearest_deadlock.as_ref().map(|deadlock| {
            let mut marking = by_place(&deadlock.tokens);
            marking.retain(|_, tokens| *tokens > 0);
            let way = names(&deadlock.way);
            Deadlock { way, marking }
        });
        Self {
            complete,
            states: complete.then_some(counts.states),
            edges: complete.then_some(counts.edges),
            deadlocks: complete.then_some(counts.deadlocks),
            at_least: (!complete).then_some(counts),
            exact: complete && space.caveats.is_empty(),
            notes: notes(net, space),
            deadlock,
            bounds: complete.then(|| by_place(&space.bounds)),
            never_fire: complete.then(|| names(&space.unfired)),
            pace: None,
            no_cycle_time: None,
            counts,
            net,
        }
    }

    /// Adds the cycle time at mean delays, or the reason why the net has none.
    pub(crate) fn with_cycle_time(mut self) -> Self {
        match pace(self.net) {
            Ok(pace) => self.pace = Some(pace),
            Err(reason) => self.no_cycle_time = Some(reason),
        }
        self
    }

    fn write_counts(&self, text: &mut dyn Write) -> io::Result<()> {
        let Counts {
            states,
            edges,
            deadlocks,
        } = self.counts;
        if self.complete {
            return writeln!(
                text,
                "Markings    {states}\nEdges       {edges}\nDeadlocks   {deadlocks}"
            );
        }
        let deadlocks = match deadlocks {
            0 => "unknown; none so far".into(),
            found => format!("at least {found}"),
        };
        writeln!(
            text,
            "Incomplete: the search stopped at its limit, and the net may be unbounded.\n\
             Markings    more than {}\nEdges       at least {edges}\nDeadlocks   {deadlocks}",
            states - 1
        )
    }

    fn write_pace(&self, text: &mut dyn Write) -> io::Result<()> {
        if let Some(reason) = &self.no_cycle_time {
            writeln!(text, "Cycle time  none: {}", printable(reason))?;
        }
        let Some(pace) = &self.pace else {
            return Ok(());
        };
        let mut delays = self.net.transitions().iter().filter_map(Transition::delay);
        let basis = if delays.all(is_constant) {
            ""
        } else {
            ", at mean delays, which is a lower bound"
        };
        let steps = if self.net.is_continuous() {
            ""
        } else {
            "; each firing takes a step"
        };
        writeln!(
            text,
            "Cycle time  {}{basis}{steps}\nBottleneck  {}",
            rounded(pace.cycle_time, 6),
            circuit(&pace.critical_circuit)
        )
    }
}

impl Report for NetReport<'_> {
    fn write_text(&self, text: &mut dyn Write) -> io::Result<()> {
        self.write_counts(text)?;
        if let Some(Deadlock { way, marking }) = &self.deadlock {
            let held = marking.iter().map(|(place, n)| format!("{place} = {n}"));
            let held = joined(held, ", ").unwrap_or_else(|| "no tokens".into());
            let way = joined(way, " → ").unwrap_or_else(|| "none; it is dead at the start".into());
            writeln!(text, "Way to one  {way}\nIt leaves   {held}")?;
        }
        let bounds = self.bounds.iter().flatten();
        if let Some((place, most)) = bounds.rev().max_by_key(|&(_, most)| most) {
            writeln!(text, "Most tokens {most}, in {}", printable(place))?;
        }
        if let Some(names) = self
            .never_fire
            .as_ref()
            .and_then(|names| joined(names, ", "))
        {
            writeln!(text, "Never fire  {names}")?;
        }
        self.write_pace(text)?;
        if !self.notes.is_empty() {
            writeln!(text, "\n{}", self.notes.join("\n"))?;
        }
        Ok(())
    }
}

fn pace(net: &Net) -> Result<Pace<'_>, String> {
    let graph = net.event_graph();
    let graph =
        graph.map_err(|witness| format!("the net is no live event graph, since {witness}"))?;
    let transitions = net.transitions();
    let has_no_mean = |t: &&Transition| t.delay().is_some_and(|delay| !delay.has_mean());
    if let Some(transition) = transitions.iter().find(has_no_mean) {
        return Err(format!(
            "the delay of {} has no mean",
            list([transition.name()])
        ));
    }
    let steady = at_means(&graph).map_err(|error| error.to_string())?;
    let circuit = steady.bottleneck_events().iter();
    let circuit = circuit.filter_map(|&event| transitions.get(event));
    Ok(Pace {
        cycle_time: steady.cycle_time().ok_or("the net has no circuit")?,
        throughput: steady.throughput(),
        critical_circuit: circuit.map(Transition::name).collect(),
    })
}

/// What a reader must know to take the counts rightly.
fn notes(net: &Net, space: &StateSpace) -> Vec<String> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for &caveat in &space.caveats {
        let (index, reason) = match caveat {
            Caveat::Guard(index) => (index, "Guards that the tokens do not decide may never hold"),
            Caveat::Density(index) if net.transitions()[index].sensor().is_some() => {
                (index, "Readings may never arrive")
            }
            Caveat::Density(index) => (index, "Densities may not overlap their inputs"),
            Caveat::Delay(index) => (index, "Delays may rule out some orders of firing"),
            Caveat::Priority(index) => (
                index,
                "A higher priority may always take the tokens or the room",
            ),
        };
        let name = net.transitions()[index].name();
        groups.entry(reason).or_default().push(name);
    }
    let mut notes = Vec::new();
    if !groups.is_empty() {
        let warning =
            "This is an over-approximation: runs may not reach every marking or deadlock.";
        notes.push(warning.into());
    }
    let note = |(reason, names): (_, Vec<_>)| format!("{reason}: {}.", list(names));
    notes.extend(groups.into_iter().map(note));
    let numerical = net.transitions().iter();
    let numerical = numerical.filter(|transition| transition.kind() == Kind::Numerical);
    let numerical = list(numerical.map(Transition::name));
    if !numerical.is_empty() {
        notes.push(format!(
            "Transitions that move no tokens are left out: {numerical}."
        ));
    }
    if !net.is_continuous() && can_skip_orders(net) {
        notes.push(
            "Transitions fire one at a time here. A step of a run fires several at once, which with \
             inhibitor, test or reset arcs, capacities or guards can reach other markings."
                .into(),
        );
    }
    notes
}

/// Whether a step can do what no order of its firings does.
fn can_skip_orders(net: &Net) -> bool {
    let is_plain = |t: &Transition| {
        let has_no_arcs =
            t.inhibitors().is_empty() && t.tests().is_empty() && t.resets().is_empty();
        has_no_arcs && t.guard().is_none()
    };
    let mut places = net.symbolic_places().iter();
    !net.transitions().iter().all(is_plain) || places.any(|place| place.capacity().is_some())
}
