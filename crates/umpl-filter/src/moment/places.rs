//! Each place's delay and binding probability, as passive quantities that later stamps revise.
//!
//! A place binds if its lead over the others is positive. That lead is kept in standard deviations,
//! as a Gaussian.

use super::firing::Workspace;
use super::normal::{normal, score};
use super::plan::{Link, Node, Plan};
use super::shape::Shape;
use super::track::Track;
use crate::PlaceDelay;
use crate::history::EPSILON;

/// A binding probability within this of 0 or 1 is final.
const DECIDED: f64 = 1e-6;

/// A lead is taken over this many of the likeliest places, so that a wide join is not cubic.
const RIVALS: usize = 16;

impl Track {
    /// Starts the columns of the places into an event, before its firing replaces an old one.
    pub(super) fn open_places(
        &mut self,
        plan: &Plan,
        work: &mut Workspace,
        node: &Node,
        is_stamped: bool,
    ) {
        let (row, links) = (self.row, node.links.len());
        work.likeliest.clear();
        work.likeliest.extend(0..links);
        if links > RIVALS {
            let binding = |link: &usize| work.findings[*link].binding;
            let order = |a: &usize, b: &usize| binding(b).total_cmp(&binding(a));
            work.likeliest.select_nth_unstable_by(RIVALS, order);
            work.likeliest.truncate(RIVALS);
        }
        for (index, link) in node.links.iter().chain(&node.idle).enumerate() {
            let (slot, column) = (
                link.ring.slot(row, link.tokens),
                plan.delay_column(node, index, row, 0),
            );
            let (mut delay, mut binding) = (link.law.shape, 0.0);
            if self.belief.shapes[slot.column].mean == EPSILON {
                delay = Shape::EPSILON;
            } else if index < links {
                (delay.mean, binding) = (work.findings[index].delay, work.findings[index].binding);
            }
            if is_stamped && binding > 0.0 {
                delay.variance += self.belief.shapes[slot.column].variance;
                self.belief
                    .set_passive(plan, column, delay, &[(slot, -binding)]);
            } else {
                self.belief.set_passive(plan, column, delay, &[]);
            }
            if !(DECIDED..1.0 - DECIDED).contains(&binding) {
                let lead = Shape::exact(binding - 0.5);
                self.belief.set_passive(plan, column + 1, lead, &[]);
                continue;
            }
            let rivals = work.likeliest.iter().filter(|&&other| other != index);
            let all: f64 = rivals.clone().map(|&at| work.findings[at].binding).sum();
            let terms = &mut work.terms[links..][..=rivals.clone().count()];
            let mut variance = 0.0;
            for (term, &other) in terms.iter_mut().zip(rivals.chain([&index])) {
                let rival = -work.findings[other].binding / all.max(f64::MIN_POSITIVE);
                let (link, weight) = (&node.links[other], if other == index { 1.0 } else { rival });
                *term = (link.ring.slot(row, link.tokens), weight);
                variance += weight * weight * link.law.shape.variance;
            }
            for &(a, weight) in &*terms {
                let parts = terms
                    .iter()
                    .map(|&(b, other)| other * self.belief.covariance(a, b));
                variance += weight * parts.sum::<f64>();
            }
            let variance = variance.max(f64::MIN_POSITIVE);
            let lead = score(binding) * variance.sqrt();
            self.belief
                .set_passive(plan, column + 1, Shape::gaussian(lead, variance), terms);
        }
    }

    /// Adds what the delays themselves share with an event's new firing, which has no stamp.
    pub(super) fn tie_places(&mut self, plan: &Plan, work: &Workspace, node: &Node) {
        let slot = node.ring.slot(self.row, 0);
        let parts = node.links.iter().zip(&work.findings);
        let parts = parts.map(|(link, finding)| (finding.binding, link.law.shape.variance));
        let all: f64 = parts.clone().map(|(p, variance)| p * p * variance).sum();
        for (index, (p, variance)) in parts.enumerate() {
            let column = plan.delay_column(node, index, self.row, 0);
            self.belief.add_covariance(slot, column, p * variance);
            if self.belief.shapes[column + 1].variance > 0.0 {
                let others = (all - p * p * variance) / (1.0 - p);
                self.belief
                    .add_covariance(slot, column + 1, p * variance - others);
            }
        }
    }

    /// Adds noise to the firing that a link starts from, as if its likeliest place had it.
    pub(super) fn loosen(&mut self, plan: &Plan, link: &Link, variance: f64) {
        let (node, row, back) = (&plan.nodes[plan.ranks[link.from]], self.row, link.tokens);
        let slot = link.ring.slot(row, back);
        self.belief.loosen(slot, variance);
        if back > plan.lag {
            return;
        }
        let time = (plan.lag > 0).then(|| node.time_column(plan.lag, row, back));
        let delays = (0..node.links.len()).filter(|_| plan.follows_places);
        let delay = delays
            .map(|index| plan.delay_column(node, index, row, back))
            .max_by(|&a, &b| self.binding(a).total_cmp(&self.binding(b)));
        for column in time.into_iter().chain(delay) {
            self.belief.add_covariance(slot, column, variance);
            self.belief.shapes[column].variance += variance;
        }
    }

    /// What the places did `back` rows ago, by their numbers.
    pub(super) fn read_places(&self, plan: &Plan, back: usize, places: &mut [Option<PlaceDelay>]) {
        for node in &plan.nodes {
            let column = |index| plan.delay_column(node, index, self.row, back);
            let total: f64 = (0..node.links.len())
                .map(|index| self.binding(column(index)))
                .sum();
            for (index, link) in node.links.iter().chain(&node.idle).enumerate() {
                let delay = self.belief.shapes[column(index)].mean;
                // A linear update may overshoot the support a little. A breakdown leaves it far.
                let within = delay.clamp(link.law.support.0, link.law.support.1);
                let slack = 4.0 * link.law.shape.variance.sqrt() + plan.scale;
                places[link.place] = (delay > EPSILON).then(|| PlaceDelay {
                    delay: if (delay - within).abs() <= slack {
                        within
                    } else {
                        delay
                    },
                    binding: self.binding(column(index)) / total.max(f64::MIN_POSITIVE),
                });
            }
            let stop = self.window.stop(self.row, back);
            if stop > 0.0 && node.links.iter().all(|link| link.tokens > 0) {
                book_stop(node, stop, places);
            }
        }
    }

    /// The probability that the place with this delay column binds, before they are made to add up.
    pub(super) fn binding(&self, column: usize) -> f64 {
        let lead = self.belief.shapes[column + 1];
        if lead.variance > 0.0 {
            normal(lead.mean / lead.variance.sqrt()).0.max(1e-12)
        } else {
            f64::from(lead.mean >= 0.0)
        }
    }
}

/// Adds a stop of everything to the likeliest place into an event that begins its row.
#[cold]
fn book_stop(node: &Node, stop: f64, places: &mut [Option<PlaceDelay>]) {
    let binding = |link: &&Link| places[link.place].map_or(0.0, |did| did.binding);
    let links = node.links.iter();
    let likeliest = links.max_by(|a, b| binding(a).total_cmp(&binding(b)));
    for link in &node.links {
        if let Some(did) = &mut places[link.place] {
            did.binding = f64::from(likeliest.is_some_and(|other| other.place == link.place));
            did.delay += did.binding * stop;
        }
    }
}
