//! What never changes: the order of work, and where each number is kept.

use std::collections::HashMap;
use std::ops::Range;

use super::law::Law;
use crate::limits::check_graph;
use crate::{Distribution, Error, EventGraph};

/// The most firings that places may refer to.
const MAX_FIRINGS: u64 = 1 << 20;

/// The most columns, each of which takes some hundreds of bytes.
const MAX_COLUMNS: u64 = 1 << 21;

/// Within either of these counts of rows and covariances, whole rows are quicker than tiles.
const FEW: [(usize, usize); 2] = [(32, 1 << 16), (64, 20_000)];

/// The same with classes, which correlate all the events of a row.
const FEW_WITH_CLASSES: [(usize, usize); 1] = [(256, 1 << 20)];

/// A place, seen from the event that waits for it.
#[derive(Clone, Debug)]
pub(super) struct Link {
    /// Its number in the graph.
    pub(super) place: usize,
    pub(super) from: usize,
    pub(super) tokens: usize,
    /// The firings of `from`.
    pub(super) ring: Ring,
    pub(super) law: Law,
}

/// The firings of one event that places still refer to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ring {
    pub(super) first: Slot,
    pub(super) len: usize,
}

/// Where a firing is in the covariance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Slot {
    pub(super) row: usize,
    pub(super) column: usize,
}

impl Ring {
    /// The firing `back` rows before `row`.
    #[inline]
    pub(super) fn slot(self, row: u64, back: usize) -> Slot {
        if self.len == 1 {
            return self.first;
        }
        let offset = turn(row, back, self.len);
        Slot {
            row: self.first.row + offset,
            column: self.first.column + offset,
        }
    }
}

/// The position in a ring of what came `back` rows before `row`, for `back` up to `len`.
#[inline]
#[expect(clippy::cast_possible_truncation)]
pub(super) fn turn(row: u64, back: usize, len: usize) -> usize {
    if len == 1 {
        return 0;
    }
    let ahead = row.wrapping_add((len - back) as u64);
    if len.is_power_of_two() {
        ahead as usize & (len - 1)
    } else {
        (ahead % len as u64) as usize
    }
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) event: usize,
    pub(super) ring: Ring,
    /// The places that can hold it up.
    pub(super) links: Vec<Link>,
    /// Those that never can.
    pub(super) idle: Vec<Link>,
    /// Whether nothing waits for it, as for a sensor.
    pub(super) is_leaf: bool,
}

impl Node {
    /// The column that keeps its firing of `back` rows before `row`, with this `lag`.
    #[inline]
    pub(super) fn time_column(&self, lag: usize, row: u64, back: usize) -> usize {
        if lag == 0 {
            self.ring.slot(row, back).column
        } else {
            self.ring.first.column + self.ring.len + turn(row, back, lag + 1)
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    /// In a firing order that keeps neighbours together, and so the covariance in few tiles.
    pub(super) nodes: Vec<Node>,
    /// Each event's position in `nodes`.
    pub(super) ranks: Vec<usize>,
    pub(super) lag: usize,
    pub(super) follows_places: bool,
    pub(super) has_classes: bool,
    /// The column of each row of the covariance.
    pub(super) columns: Vec<usize>,
    /// For each column and the end, how many rows have a lesser column.
    pub(super) rows_before: Vec<usize>,
    /// The factors of a row, if the graph has classes with any.
    pub(super) factors: Vec<Slot>,
    /// Room for the sources of one event's links, each with the factors' part of its delay.
    pub(super) relays: Vec<Slot>,
    /// A typical standard deviation of a delay.
    pub(super) scale: f64,
}

impl Plan {
    pub(super) fn new(
        graph: &EventGraph<Distribution>,
        lag: usize,
        follows_places: bool,
    ) -> Result<Self, Error> {
        check_graph(graph)?;
        let order = local_order(graph);
        let mut ranks = vec![0; order.len()];
        for (rank, &event) in order.iter().enumerate() {
            ranks[event] = rank;
        }
        // A firing that has no reader left in the row gives its slot to the new one.
        let live = |event: usize| {
            let lengths = graph.outgoing(event);
            lengths
                .map(|place| u64::from(place.tokens) + u64::from(ranks[place.to] > ranks[event]))
                .fold(1, u64::max)
        };
        let passive = |event| {
            let places = 2 * graph.incoming(event).len() * usize::from(follows_places);
            (lag as u64)
                .saturating_add(1)
                .saturating_mul((usize::from(lag > 0) + places) as u64)
        };
        check_size(graph, "the moment filter", MAX_FIRINGS, live)?;
        let method = "the moment filter, with its lag and places,";
        check_size(graph, method, MAX_COLUMNS, |event| {
            passive(event).saturating_add(live(event))
        })?;

        let (mut columns, mut rows_before) = (Vec::new(), vec![0]);
        let mut nodes = Vec::new();
        for event in order {
            let first = Slot {
                row: columns.len(),
                column: rows_before.len() - 1,
            };
            for _ in 0..live(event) {
                columns.push(rows_before.len() - 1);
                rows_before.push(columns.len());
            }
            rows_before.extend((0..passive(event)).map(|_| columns.len()));
            let len = columns.len() - first.row;
            nodes.push(Node {
                event,
                ring: Ring { first, len },
                links: Vec::new(),
                idle: Vec::new(),
                is_leaf: graph.outgoing(event).len() == 0,
            });
        }
        for ((number, place), is_idle) in graph.places().iter().enumerate().zip(idle(graph)) {
            let link = Link {
                place: number,
                from: place.from,
                tokens: place.tokens as usize,
                ring: nodes[ranks[place.from]].ring,
                law: Law::new(&place.delay),
            };
            let node = &mut nodes[ranks[place.to]];
            if is_idle {
                node.idle.push(link);
            } else {
                node.links.push(link);
            }
        }
        let mut spare = |count: usize| -> Vec<_> {
            let slot = |_| {
                let (row, column) = (columns.len(), rows_before.len() - 1);
                columns.push(column);
                rows_before.push(row + 1);
                Slot { row, column }
            };
            (0..count).map(slot).collect()
        };
        let factors = spare(crate::classes::factors(graph.classes()));
        let relays = spare(
            nodes
                .iter()
                .map(|node| loaded(graph, node))
                .fold(0, usize::max),
        );
        Ok(Self {
            has_classes: !graph.classes().is_empty(),
            factors,
            relays,
            nodes,
            ranks,
            lag,
            follows_places,
            columns,
            rows_before,
            scale: scale(graph),
        })
    }

    /// The number of columns.
    pub(super) fn width(&self) -> usize {
        self.rows_before.len() - 1
    }

    /// Whether the covariance is too large to keep whole.
    pub(super) fn is_tiled(&self) -> bool {
        let few: &[_] = if self.has_classes {
            &FEW_WITH_CLASSES
        } else {
            &FEW
        };
        let rows = self.columns.len();
        few.iter()
            .all(|few| rows > few.0 || rows.saturating_mul(self.width()) > few.1)
    }

    /// The rows whose own columns are among these.
    #[inline]
    pub(super) fn rows_in(&self, columns: Range<usize>) -> Range<usize> {
        self.rows_before[columns.start]..self.rows_before[columns.end.min(self.width())]
    }

    /// Whether a column is only revised, and no place refers to it.
    pub(super) fn is_passive(&self, column: usize) -> bool {
        self.rows_before[column] == self.rows_before[column + 1]
    }

    /// The column of the delay of a node's link, counting the idle ones last. The next column holds
    /// the normal score of its binding probability.
    pub(super) fn delay_column(&self, node: &Node, link: usize, row: u64, back: usize) -> usize {
        let depth = self.lag + 1;
        let start = node.ring.first.column + node.ring.len + usize::from(self.lag > 0) * depth;
        start + 2 * (link * depth + turn(row, back, depth))
    }
}

/// How many of an event's links follow the factors in any class.
fn loaded(graph: &EventGraph<Distribution>, node: &Node) -> usize {
    let is_loaded = |link: &&Link| {
        let mut classes = graph.classes().iter();
        classes.any(|class| !class.delays[link.place].loadings.is_empty())
    };
    node.links.iter().filter(is_loaded).count()
}

/// Whether the sum of `count` over the events is within `limit`.
fn check_size(
    graph: &EventGraph<Distribution>,
    method: &'static str,
    limit: u64,
    count: impl Fn(usize) -> u64,
) -> Result<(), Error> {
    let counts: Vec<_> = (0..graph.events().len()).map(count).collect();
    crate::history::check_total(graph, method, limit, &counts).map(drop)
}

/// By place: whether a detour through one event of the row always takes at least as long. It is
/// sought from the end that has fewer neighbours, so a wide fork or join costs no more than a line.
fn idle(graph: &EventGraph<Distribution>) -> impl Iterator<Item = bool> {
    let mut least = HashMap::new();
    let [mut after, mut before] = [(); 2].map(|()| vec![Vec::new(); graph.events().len()]);
    for place in graph.places() {
        let entry = least.entry((place.from, place.to, place.tokens));
        let least = entry.or_insert_with(|| {
            after[place.from].push(place.to);
            before[place.to].extend((place.tokens == 0).then_some(place.from));
            f64::NEG_INFINITY
        });
        *least = place.delay.support().0.max(*least);
    }
    graph.places().iter().map(move |place| {
        let longest = place.delay.support().1;
        let is_longer = |&via: &usize| {
            let legs = [(place.from, via, place.tokens), (via, place.to, 0)];
            let shortest: Option<f64> = legs.iter().map(|leg| least.get(leg)).sum();
            shortest.is_some_and(|shortest| shortest >= longest - 1e-12 * longest.abs())
        };
        let vias = std::cmp::min_by_key(&after[place.from], &before[place.to], |vias| vias.len());
        longest.is_finite() && vias.iter().any(is_longer)
    })
}

/// The median deviation of the random delays, and at least a hundredth of the median delay.
fn scale(graph: &EventGraph<Distribution>) -> f64 {
    let median = |size: fn(&Distribution) -> f64| {
        let classes = graph.classes().iter().flat_map(|class| &class.delays);
        let overall = graph.places().iter().filter(|_| graph.classes().is_empty());
        let delays = overall.map(|place| &place.delay);
        let sizes = delays.chain(classes.map(|delay| &delay.usual)).map(size);
        let mut sizes: Vec<_> = sizes.filter(|&size| size > 0.0).collect();
        sizes.sort_by(f64::total_cmp);
        sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
    };
    median(|delay| delay.variance().sqrt()).max(0.01 * median(|delay| delay.mean().abs()))
}

/// A depth-first firing order, with each sensor straight after the events that it watches, and each
/// source just before its first use.
fn local_order(graph: &EventGraph<Distribution>) -> Vec<usize> {
    let count = graph.events().len();
    let is_source = |event| graph.incoming(event).len() == 0;
    let causes = |event| {
        let token_free = graph.incoming(event).filter(|place| place.tokens == 0);
        token_free.filter(|place| !is_source(place.from)).count()
    };
    let mut waiting: Vec<_> = (0..count).map(causes).collect();
    let is_ready = |&event: &usize| waiting[event] == 0 && !is_source(event);
    let mut ready: Vec<_> = (0..count).rev().filter(is_ready).collect();
    let (mut order, mut is_listed) = (Vec::new(), vec![false; count]);
    while let Some(event) = ready.pop() {
        let sources = graph.incoming(event).map(|place| place.from);
        for event in sources.filter(|&from| is_source(from)).chain([event]) {
            if !std::mem::replace(&mut is_listed[event], true) {
                order.push(event);
            }
        }
        let start = ready.len();
        for place in graph.outgoing(event).filter(|place| place.tokens == 0) {
            waiting[place.to] -= 1;
            if waiting[place.to] == 0 {
                ready.push(place.to);
            }
        }
        ready[start..].sort_by_key(|&next| graph.outgoing(next).len() == 0);
    }
    order.extend((0..count).filter(|&event| !is_listed[event]));
    order
}
