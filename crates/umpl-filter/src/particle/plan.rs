//! What the filter works out from the graph, once.

use super::delay::Delay;
use super::resolution::Resolution;
use crate::history::check_total;
use crate::state::owner;
use crate::{Distribution, Error, EventGraph};

/// The most numbers that the particles may hold in all: 1 GiB.
const MAX_VALUES: u64 = 1 << 27;
const MAX_FIRINGS: u64 = 1 << 20;
/// The buffers of a step take about as much memory as this many firings.
const BUFFERS: u64 = 8;

/// A place, as the event that waits for it sees it.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub(super) place: usize,
    pub(super) from: usize,
    pub(super) tokens: usize,
    pub(super) delay: Delay,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) graph: EventGraph<Distribution>,
    pub(super) particles: usize,
    pub(super) lag: usize,
    pub(super) follows_places: bool,
    /// By event, the places that it waits for.
    pub(super) links: Vec<Vec<Link>>,
    /// A firing order in which a sensor comes straight after what it reads, so that later events
    /// are drawn from particles that it has already corrected.
    pub(super) order: Vec<usize>,
    /// By event, its position in that order.
    pub(super) turns: Vec<usize>,
    /// By event, the rows of it that are kept.
    pub(super) depths: Vec<usize>,
    /// By event, the last turn of a row at which its oldest firing is still needed.
    pub(super) last_uses: Vec<usize>,
    /// A typical deviation of a delay, which gives tolerances their unit.
    pub(super) scale: f64,
    /// By event, the power of ten that its time keeps to, as far as delays decide it.
    pub(super) grids: Vec<Option<f64>>,
    pub(super) owner: u64,
}

impl Plan {
    pub(super) fn new(
        graph: &EventGraph<Distribution>,
        particles: usize,
        lag: usize,
        follows_places: bool,
    ) -> Result<Self, Error> {
        let count = graph.events().len();
        let depth = |event| {
            let tokens = graph.outgoing(event).map(|place| place.tokens as usize);
            tokens.fold(lag, usize::max).saturating_add(1)
        };
        let depths: Vec<_> = (0..count).map(depth).collect();
        let for_places = usize::from(follows_places) * (lag + 1) * (count + graph.places().len());
        check_size(graph, particles, &depths, for_places)?;

        let mut links = vec![Vec::new(); count];
        for (index, place) in graph.places().iter().enumerate() {
            links[place.to].push(Link {
                place: index,
                from: place.from,
                tokens: place.tokens as usize,
                delay: Delay::new(&place.delay, particles),
            });
        }
        let order = sensors_first(graph);
        let turns = positions(&order);
        let last_use = |event: usize| {
            let users = graph.outgoing(event);
            let users = users.filter(|place| place.tokens as usize + 1 == depths[event]);
            let last = users.map(|place| turns[place.to]).max();
            last.filter(|_| depths[event] > lag + 1).unwrap_or(count)
        };
        let scale = scale(&links);
        Ok(Self {
            graph: graph.clone(),
            particles,
            lag,
            follows_places,
            scale,
            grids: Resolution::new(scale).model_grids(graph, &links),
            links,
            order,
            last_uses: (0..count).map(last_use).collect(),
            turns,
            depths,
            owner: owner(
                &format!("particle {particles} {lag} {follows_places}"),
                graph,
            ),
        })
    }

    /// The only place into an event, if it holds no token and its delay is constant.
    pub(super) fn rigid_link(&self, event: usize) -> Option<&Link> {
        match &self.links[event][..] {
            [link] if link.tokens == 0 && link.delay.deviation == 0.0 => Some(link),
            _ => None,
        }
    }
}

fn check_size(
    graph: &EventGraph<Distribution>,
    particles: usize,
    depths: &[usize],
    for_places: usize,
) -> Result<(), Error> {
    let counts: Vec<_> = depths.iter().map(|&depth| depth as u64).collect();
    let needed =
        check_total(graph, "the particle filter", MAX_FIRINGS, &counts)? + for_places as u64;
    let most = MAX_VALUES / (needed + BUFFERS);
    if (1..=most).contains(&(particles as u64)) {
        Ok(())
    } else {
        Err(Error::ParticleCount {
            found: particles,
            limit: most,
        })
    }
}

fn positions(order: &[usize]) -> Vec<usize> {
    let mut positions = vec![0; order.len()];
    for (position, &event) in order.iter().enumerate() {
        positions[event] = position;
    }
    positions
}

fn sensors_first(graph: &EventGraph<Distribution>) -> Vec<usize> {
    let mut order = graph.firing_order().to_vec();
    let positions = positions(&order);
    order.sort_by_cached_key(|&event| {
        if graph.outgoing(event).len() > 0 {
            return positions[event];
        }
        let causes = graph.incoming(event).filter(|place| place.tokens == 0);
        causes.map(|place| positions[place.from]).max().unwrap_or(0)
    });
    order
}

/// The median deviation of the random delays, or else a fraction of the median constant.
fn scale(links: &[Vec<Link>]) -> f64 {
    let median = |size: fn(&Delay) -> f64| {
        let sizes = links.iter().flatten().map(|link| size(&link.delay));
        let mut sizes: Vec<_> = sizes.filter(|&size| size > 1e-100).collect();
        sizes.sort_by(f64::total_cmp);
        sizes.get(sizes.len() / 2).copied()
    };
    median(|delay| delay.deviation)
        .or_else(|| median(|delay| 0.1 * delay.mean.abs()))
        .unwrap_or(1e-100)
}
