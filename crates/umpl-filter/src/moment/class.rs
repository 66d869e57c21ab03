//! One class of rows, and a row taken as if it were of that class.
//!
//! The row's factors have slots of their own in the belief. A place that follows them starts from a
//! relay, which holds its source plus the factors' part of its delay, and keeps only the rest.

use super::firing::Workspace;
use super::hold_ups::{Evidence, Loss, Suspect, weigh};
use super::law::{Law, Role};
use super::normal::normal;
use super::plan::{Link, Node, Plan, Ring, Slot};
use super::shape::Shape;
use super::stamp::blur;
use super::track::Track;
use crate::classes::{by_score, shared};
use crate::history::EPSILON;
use crate::{Class, Distribution};

/// A stamp's density is taken to be this many times wider in this share of the rows, so that a row at
/// the edge of its class is not given to another.
const DOUBT: (f64, f64) = (2.5, 0.1);

/// A hold-up that adds less than this share to a delay's variance leaves it its own shape.
const SLIGHT: f64 = 0.03;

/// A delay so short that its place cannot bind.
const NEVER: f64 = -1e120;

/// What a place is in one class, beside the law of its link.
#[derive(Clone, Debug, Default)]
struct Part {
    /// The delay's slope on each factor; empty if it follows none.
    slopes: Vec<f64>,
    loss: Option<Loss>,
}

#[derive(Clone, Debug)]
pub(super) struct RowClass {
    pub(super) ln_share: f64,
    /// The plan's, with this class's laws, and relays for sources.
    nodes: Vec<Node>,
    /// By place.
    parts: Vec<Part>,
    /// By place: what the probe has found of its hold-up, and the share of it that stamps bear on.
    found: Vec<(Shape, f64)>,
    /// By place: the probability that it binds if nothing is held up. By rank: the variance then.
    binding: Vec<f64>,
    variances: Vec<f64>,
    /// By event: the log-weight of the class before its stamp, and the probability of a later one.
    pub(super) surprises: Vec<Option<(f64, f64)>>,
}

/// Room for the work on one row.
#[derive(Clone, Debug)]
pub(super) struct Room {
    /// By event: the variance that hold-ups since the last stamp have added to it.
    added: Vec<f64>,
    /// By rank: the probability that a stamped event waited for it.
    reach: Vec<f64>,
    suspects: Vec<Suspect>,
    /// By link.
    extras: Vec<Shape>,
    replaced: Vec<(usize, Law)>,
    terms: Vec<(Slot, f64)>,
}

impl Room {
    pub(super) fn new(events: usize) -> Self {
        Self {
            added: vec![0.0; events],
            reach: vec![0.0; events],
            suspects: Vec::new(),
            extras: Vec::new(),
            replaced: Vec::new(),
            terms: Vec::new(),
        }
    }
}

/// What the firing of an event works with.
pub(super) struct Firing<'a> {
    pub(super) plan: &'a Plan,
    pub(super) track: &'a mut Track,
    pub(super) work: &'a mut Workspace,
    pub(super) room: &'a mut Room,
    pub(super) kept: &'a [Option<f64>],
    pub(super) rank: usize,
    pub(super) guess: Shape,
}

impl RowClass {
    pub(super) fn new(plan: &Plan, class: &Class<Distribution>) -> Self {
        let (mut nodes, mut parts) = (
            plan.nodes.clone(),
            vec![Part::default(); class.delays.len()],
        );
        for node in &mut nodes {
            let mut relays = plan.relays.iter();
            for link in &mut node.idle {
                link.law = Law::new(&class.delays[link.place].usual);
            }
            for link in &mut node.links {
                let (delay, part) = (&class.delays[link.place], &mut parts[link.place]);
                link.law = Law::new(&delay.usual);
                part.loss = delay
                    .hold_up
                    .as_ref()
                    .filter(|h| h.probability > 0.0)
                    .map(Loss::new);
                let variance = link.law.shape.variance;
                if shared(delay) > 0.0
                    && variance > 0.0
                    && let Some(&first) = relays.next()
                {
                    // The regression of the delay on its normal score.
                    let terms = by_score(&delay.usual)
                        .map(|[w, score, x]| w * score * (x - link.law.shape.mean));
                    let slope = terms.sum::<f64>().min(variance.sqrt());
                    part.slopes = delay
                        .loadings
                        .iter()
                        .map(|loading| slope * loading)
                        .collect();
                    let rest = 1.0 - slope * slope * shared(delay) / variance;
                    link.law.narrow(rest.max(1e-6).sqrt());
                    link.ring = Ring { first, len: 1 };
                }
            }
        }
        Self {
            ln_share: class.share.ln(),
            found: vec![(Shape::default(), 0.0); parts.len()],
            binding: vec![0.0; parts.len()],
            variances: vec![0.0; nodes.len()],
            surprises: vec![None; nodes.len()],
            nodes,
            parts,
        }
    }

    pub(super) fn forget(&mut self) {
        self.found.fill((Shape::default(), 0.0));
        self.surprises.fill(None);
    }

    /// Fires an event to find out the class's `ln_weight` and the hold-ups. These are known only at a
    /// stamp, and are put into the last delay before it, so the times in between are of no use.
    pub(super) fn probe(&mut self, at: &mut Firing, ln_weight: &mut f64) -> Shape {
        self.relay(at);
        let node = &self.nodes[at.rank];
        let (predicted, count) = at.track.predict(at.plan, at.work, node);
        for link in &node.links {
            self.binding[link.place] = 0.0;
        }
        for &(link, binding) in &at.work.links[..count] {
            self.binding[node.links[link].place] = binding;
        }
        self.variances[at.rank] = predicted.variance;
        at.room.extras.clear();
        at.room.extras.resize(node.links.len(), Shape::default());
        let Some(stamp) = at.kept[node.event].filter(|_| count > 0) else {
            return self.fire(at);
        };
        let variance = predicted.variance.max(blur(at.plan, stamp));
        let calm = self.calm(
            at,
            stamp,
            Shape {
                variance,
                ..predicted
            },
            count,
        );
        self.find_suspects(at);
        let evidence = weigh(
            &mut at.room.suspects,
            stamp - predicted.mean,
            variance,
            calm,
        );
        self.surprises[node.event] = Some((*ln_weight, evidence.survival));
        *ln_weight += evidence.density.ln();
        let likeliest = at.work.links[..count]
            .iter()
            .max_by(|a, b| a.1.total_cmp(&b.1));
        for suspect in &at.room.suspects {
            let Shape { mean, variance, .. } = suspect.extra;
            let found = &mut self.found[suspect.place];
            *found = (
                found.0 + Shape::gaussian(mean, variance),
                found.1 + suspect.reach,
            );
            let own = node
                .links
                .iter()
                .position(|link| link.place == suspect.place);
            let extra = &mut at.room.extras[own.or(likeliest.map(|link| link.0)).unwrap_or(0)];
            *extra = *extra + suspect.extra;
        }
        self.fire(at)
    }

    /// Fires an event with the hold-ups that the probe found, and the prior of those that it did not.
    pub(super) fn take(&mut self, at: &mut Firing) -> Shape {
        self.relay(at);
        at.room.extras.clear();
        for link in &self.nodes[at.rank].links {
            let (found, share) = self.found[link.place];
            let prior = self.parts[link.place]
                .loss
                .as_ref()
                .map_or_else(Shape::default, |loss| loss.prior);
            let [mean, variance, third, fourth] =
                [prior.mean, prior.variance, prior.third, prior.fourth]
                    .map(|x| x * (1.0 - share).max(0.0));
            at.room.extras.push(
                found
                    + Shape {
                        mean,
                        variance,
                        third,
                        fourth,
                    },
            );
        }
        let predicted = self.fire(at);
        if at.plan.follows_places {
            let node = &self.nodes[at.rank];
            for (index, link) in node.links.iter().enumerate() {
                let column = at.plan.delay_column(node, index, at.track.row, 0);
                for (&factor, &slope) in at.plan.factors.iter().zip(&self.parts[link.place].slopes)
                {
                    at.track
                        .belief
                        .add_to_passive(at.plan, column, factor, slope);
                }
            }
        }
        predicted
    }

    /// Fills the relays of an event.
    fn relay(&self, at: &mut Firing) {
        let (belief, terms) = (&mut at.track.belief, &mut at.room.terms);
        for (link, real) in self.nodes[at.rank]
            .links
            .iter()
            .zip(&at.plan.nodes[at.rank].links)
        {
            let slopes = &self.parts[link.place].slopes;
            if slopes.is_empty() {
                continue;
            }
            let source = real.ring.slot(at.track.row, real.tokens);
            let mut sum = belief.shapes[source.column];
            terms.clear();
            if sum.mean > EPSILON {
                terms.push((source, 1.0));
                for (&factor, &slope) in at.plan.factors.iter().zip(slopes) {
                    let own = belief.shapes[factor.column];
                    let cross = terms
                        .iter()
                        .map(|&(other, weight)| weight * belief.covariance(other, factor));
                    sum.variance += slope * (2.0 * cross.sum::<f64>() + slope * own.variance);
                    sum.mean += slope * own.mean;
                    terms.push((factor, slope));
                }
            }
            sum.variance = sum.variance.max(0.0);
            belief.set(at.plan, link.ring.first, sum, terms);
        }
    }

    /// Fires an event with the extras added to its delays.
    ///
    /// A hold-up only makes a token later, but its Gaussian also reaches far back. So the more of the
    /// variance is from hold-ups, the more of the places that would seldom bind without them are left
    /// out of the maximum.
    fn fire(&mut self, at: &mut Firing) -> Shape {
        let (node, room) = (&mut self.nodes[at.rank], &mut *at.room);
        let (mut added, mut likeliest) = (0.0, 0.0_f64);
        for (link, extra) in node.links.iter().zip(&room.extras) {
            let before = if link.tokens == 0 {
                room.added[link.from]
            } else {
                0.0
            };
            added += self.binding[link.place] * (before + extra.variance);
            likeliest = likeliest.max(self.binding[link.place]);
        }
        room.added[node.event] = if at.kept[node.event].is_some() {
            0.0
        } else {
            added
        };
        let seldom = 0.5 * likeliest * (added / (added + self.variances[at.rank])).powi(2);
        for (index, (link, &extra)) in node.links.iter_mut().zip(&room.extras).enumerate() {
            let own = link.law.shape;
            let law = if seldom > 1e-3 && self.binding[link.place] < seldom {
                Law::gaussian(Shape { mean: NEVER, ..own })
            } else if extra.variance > SLIGHT * own.variance {
                Law::gaussian(own + extra)
            } else if extra.mean * extra.mean > SLIGHT * SLIGHT * own.variance {
                link.law.shifted(extra.mean)
            } else {
                continue;
            };
            room.replaced
                .push((index, std::mem::replace(&mut link.law, law)));
        }
        let predicted = at.track.fire(at.plan, at.work, node, at.kept, || at.guess);
        for (index, law) in room.replaced.drain(..) {
            if at.plan.follows_places && node.links[index].law.shape.mean == NEVER {
                let column = at.plan.delay_column(node, index, at.track.row, 0);
                let delay = &mut at.track.belief.shapes[column].mean;
                *delay = if *delay > EPSILON {
                    law.shape.mean
                } else {
                    EPSILON
                };
            }
            node.links[index].law = law;
        }
        predicted
    }

    /// The evidence of a stamp if nothing was held up.
    fn calm(&self, at: &Firing, stamp: f64, predicted: Shape, count: usize) -> Evidence {
        let (links, track) = (&self.nodes[at.rank].links, &*at.track);
        let source =
            |link: &Link| track.belief.shapes[link.ring.slot(track.row, link.tokens).column];
        let contenders = at.work.links[..count].iter().filter(|link| link.1 > 0.01);
        let unsure =
            contenders.filter(|link| source(&at.plan.nodes[at.rank].links[link.0]).variance > 0.0);
        let deviation = predicted.variance.sqrt();
        let score = (stamp - predicted.mean) / deviation;
        let mut density = normal(score).1 / deviation;
        if count > 1 && unsure.count() <= 1 {
            // The tokens are independent, so the density of their maximum is known, atoms and all.
            let mut all_earlier = 1.0;
            density = 0.0;
            for link in at.work.links[..count].iter().map(|link| &links[link.0]) {
                let (source, blur) = (source(link), blur(at.plan, stamp));
                let [then, earlier] = [Role::Binding, Role::Earlier].map(|role| {
                    link.law
                        .weigh(source, stamp - source.mean, role, blur)
                        .0
                        .max(0.0)
                });
                (density, all_earlier) = (
                    density * earlier + all_earlier * then,
                    all_earlier * earlier,
                );
            }
        } else if predicted.is_skewed() {
            let parts = predicted.mixture();
            density = parts
                .iter()
                .map(|part| {
                    let deviation = part.variance.sqrt();
                    part.weight * normal((stamp - predicted.mean - part.offset) / deviation).1
                        / deviation
                })
                .sum();
        }
        // The last term lets the nearest class take a stamp that none explains.
        let wide =
            normal(score / DOUBT.0).1 / DOUBT.0 + 1e-4 / (1.0 + score * score).powi(2).min(1e100);
        Evidence {
            density: (1.0 - DOUBT.1) * density + DOUBT.1 * wide / deviation,
            survival: predicted.survival(stamp),
        }
    }

    /// Walks back from a stamped event to the stamps before it in the row.
    fn find_suspects(&self, at: &mut Firing) {
        let room = &mut *at.room;
        room.suspects.clear();
        room.reach[at.rank] = 1.0;
        let mut lowest = at.rank;
        for rank in (0..=at.rank).rev() {
            let through = std::mem::take(&mut room.reach[rank]);
            for link in self.nodes[rank].links.iter().filter(|_| through > 0.0) {
                let reach = through * self.binding[link.place];
                let unclaimed = reach.min(1.0 - self.found[link.place].1);
                if let Some(loss) = self.parts[link.place]
                    .loss
                    .as_ref()
                    .filter(|_| unclaimed > 1e-3)
                {
                    room.suspects.push(Suspect {
                        place: link.place,
                        reach: unclaimed,
                        loss: loss.clone(),
                        extra: Shape::default(),
                    });
                }
                if link.tokens == 0 && at.kept[link.from].is_none() {
                    let cause = at.plan.ranks[link.from];
                    room.reach[cause] += reach;
                    lowest = lowest.min(cause);
                }
            }
            if rank == lowest {
                break;
            }
        }
    }
}
