//! One firing of one event: its prediction, and its stamp if it has one.

use super::belief::JOINT;
use super::law::Law;
use super::maximum::{Fresh, maximum};
use super::plan::{Node, Plan, Slot};
use super::shape::Shape;
use super::stamp::{Finding, Term, blur, condition, condition_one, force};
use super::track::Track;
use crate::history::EPSILON;

/// A stamp further off than this many standard deviations is a jump, not the sum of usual delays.
const JUMP: f64 = 8.0;

/// Room for the work on one event.
#[derive(Debug)]
pub(super) struct Workspace {
    /// The tokens that may bind, with the slope of the event on each.
    pub(super) terms: Vec<(Slot, f64)>,
    /// By link, if the places are followed.
    pub(super) findings: Vec<Finding>,
    /// The link of each of `terms`, and the probability that it binds.
    links: Vec<(usize, f64)>,
}

impl Workspace {
    pub(super) fn new(plan: &Plan) -> Self {
        let links = plan.nodes.iter().map(|node| node.links.len());
        Self::with_room(links.max().unwrap_or(0))
    }

    fn with_room(links: usize) -> Self {
        Self {
            terms: vec![(Slot::default(), 0.0); 2 * links],
            findings: vec![Finding::default(); links],
            links: vec![(0, 0.0); links],
        }
    }
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::with_room(self.links.len())
    }
}

impl Track {
    /// Fires an event that waits for places, and returns its prediction. If that is ε and there is
    /// no stamp, it takes the `guess`.
    #[inline]
    pub(super) fn fire(
        &mut self,
        plan: &Plan,
        work: &mut Workspace,
        node: &Node,
        kept: &[Option<f64>],
        guess: impl FnOnce() -> Shape,
    ) -> Shape {
        let (predicted, count) = self.predict(work, node);
        let (slot, stamp) = (node.ring.slot(self.row, 0), kept[node.event]);
        if plan.follows_places {
            for (finding, link) in work.findings.iter_mut().zip(&node.links) {
                (finding.binding, finding.delay) = (0.0, link.law.shape.mean);
            }
            for &(link, binding) in &work.links[..count] {
                work.findings[link].binding = binding;
            }
        }
        if let Some(stamp) = stamp.filter(|_| count > 0) {
            self.observe(plan, work, node, kept, (stamp, predicted));
        }
        if plan.follows_places {
            self.open_places(plan, work, node, stamp.is_some());
        }
        match stamp {
            Some(stamp) => self.belief.set(plan, slot, Shape::exact(stamp), &[]),
            None if count == 0 => self.belief.set(plan, slot, guess(), &[]),
            None => {
                self.belief.set(plan, slot, predicted, &work.terms[..count]);
                if plan.follows_places {
                    self.tie_places(plan, work, node);
                }
            }
        }
        predicted
    }

    /// Fires a source, which comes a `gap` after its last firing if it has a pace.
    #[inline]
    pub(super) fn arrive(
        &mut self,
        plan: &Plan,
        node: &Node,
        stamp: Option<f64>,
        gap: Option<&Law>,
        fallback: Shape,
    ) {
        let (slot, last) = (node.ring.slot(self.row, 0), node.ring.slot(self.row, 1));
        let before = self.belief.shapes[last.column];
        let gap = gap.filter(|_| before.mean > EPSILON);
        if let (None, Some(law)) = (stamp, gap) {
            return self
                .belief
                .set(plan, slot, before + law.shape, &[(last, 1.0)]);
        }
        if let (Some(stamp), Some(law), true) = (stamp, gap, before.variance > 0.0) {
            let term = Term {
                link: 0,
                slot: last,
                law,
            };
            let noise = law.shape.variance + excess(before + law.shape, stamp);
            force(&mut self.belief, plan, term, stamp, noise);
        }
        let shape = stamp.map_or(fallback, Shape::exact);
        if shape.variance == 0.0 && self.belief.shapes[slot.column].variance == 0.0 {
            self.belief.shapes[slot.column] = shape;
        } else {
            self.belief.set(plan, slot, shape, &[]);
        }
    }

    /// The latest of an event's tokens, and how many of them it leaves in the workspace.
    #[inline]
    fn predict(&self, work: &mut Workspace, node: &Node) -> (Shape, usize) {
        let (mut latest, mut count) = (Shape::EPSILON, 0);
        let mut fresh = Fresh::default();
        for (index, link) in node.links.iter().enumerate() {
            let slot = link.ring.slot(self.row, link.tokens);
            let ready = self.belief.shapes[slot.column] + link.law.shape;
            if ready.mean == EPSILON {
                continue;
            }
            fresh.thirds[1] = link.law.shape.third;
            fresh.is_skewed |= link.law.shape.is_skewed();
            let (mut stays, mut extra) = (0.0, [0.0; 2]);
            if count == 0 {
                latest = ready;
            } else {
                let terms = &mut work.terms[..count];
                let part =
                    |&(other, slope): &(Slot, f64)| slope * self.belief.covariance(other, slot);
                (latest, stays, extra) =
                    maximum(latest, ready, terms.iter().map(part).sum(), fresh);
                for (term, link) in terms.iter_mut().zip(&mut work.links) {
                    term.1 *= stays + extra[0];
                    link.1 *= stays;
                }
            }
            fresh.thirds[0] = stays * fresh.thirds[0] + (1.0 - stays) * fresh.thirds[1];
            if stays == 0.0 {
                count = 0;
            }
            if stays < 1.0 {
                work.terms[count] = (slot, 1.0 - stays + extra[1]);
                work.links[count] = (index, 1.0 - stays);
                count += 1;
            }
        }
        (latest, count)
    }

    #[inline]
    fn observe(
        &mut self,
        plan: &Plan,
        work: &mut Workspace,
        node: &Node,
        kept: &[Option<f64>],
        (stamp, predicted): (f64, Shape),
    ) {
        let term = self.term(node, work.links[0].0);
        if node.links.len() == 1 && condition_one(&mut self.belief, plan, term, stamp) {
            work.findings[0].delay = stamp - self.belief.shapes[term.slot.column].mean;
        } else {
            self.observe_among(plan, work, node, kept, (stamp, predicted));
        }
    }

    fn observe_among(
        &mut self,
        plan: &Plan,
        work: &mut Workspace,
        node: &Node,
        kept: &[Option<f64>],
        (stamp, predicted): (f64, Shape),
    ) {
        // The terms nearest the stamp, in standard deviations, of those that can reach it.
        let mut terms = [self.term(node, work.links[0].0); JOINT];
        let (mut scores, mut count) = ([f64::INFINITY; JOINT], 0);
        for link in 0..node.links.len() {
            let term = self.term(node, link);
            let source = self.belief.shapes[term.slot.column];
            let (ready, blur) = (source + term.law.shape, blur(plan, stamp));
            let tail = if source.is_skewed() { 12.0 } else { 5.0 };
            let most = source.mean + tail * (source.variance + blur).sqrt() + term.law.range.most;
            let score = (stamp - ready.mean) / (ready.variance + blur).sqrt();
            let position = scores.partition_point(|&other| other <= score);
            work.findings[link].binding = 0.0;
            if stamp <= most && position < JOINT {
                terms[position..].rotate_right(1);
                scores[position..].rotate_right(1);
                (terms[position], scores[position]) = (term, score);
                count = JOINT.min(count + 1);
            }
        }
        if count > 1
            && let Some(findings) = condition(&mut self.belief, plan, &terms[..count], stamp)
        {
            for (term, finding) in terms[..count].iter().zip(findings) {
                work.findings[term.link] = finding;
            }
            return;
        }
        let mut term = terms[0];
        if count != 1 || !condition_one(&mut self.belief, plan, term, stamp) {
            term = self.jump(plan, node, kept, (stamp, stamp > predicted.mean), term);
        }
        work.findings[term.link] = Finding {
            binding: 1.0,
            delay: stamp - self.belief.shapes[term.slot.column].mean,
        };
    }

    /// Takes a stamp that the shapes do not explain, and returns the term that binds.
    ///
    /// The further off it is, the less it moves the past: the difference goes to the last delay, or
    /// to the event that a sensor watches, or to whatever would keep an early stamp from happening.
    #[cold]
    fn jump<'a>(
        &mut self,
        plan: &Plan,
        node: &'a Node,
        kept: &[Option<f64>],
        (stamp, is_late): (f64, bool),
        mut binding: Term<'a>,
    ) -> Term<'a> {
        let ready =
            |track: &Self, term: Term| track.belief.shapes[term.slot.column] + term.law.shape;
        for link in 0..node.links.len() {
            let term = self.term(node, link);
            if ready(self, term).moments().at(3.0) > ready(self, binding).moments().at(3.0) {
                binding = term;
            }
        }
        for (index, link) in node.links.iter().enumerate() {
            let term = self.term(node, index);
            let ready = ready(self, term);
            if if is_late {
                index != binding.link
            } else {
                ready.mean <= stamp
            } {
                continue;
            }
            let mut noise = term.law.shape.variance;
            let is_movable = if link.tokens == 0 {
                kept[link.from].is_none() && (node.is_leaf || !is_late)
            } else {
                node.is_leaf
            };
            let excess = excess(ready, stamp);
            if is_movable && excess > 0.0 {
                self.loosen(plan, link, JUMP * JUMP * excess);
            } else {
                noise += excess;
            }
            force(&mut self.belief, plan, term, stamp, noise);
        }
        binding
    }

    #[inline]
    fn term<'a>(&self, node: &'a Node, link: usize) -> Term<'a> {
        let from = &node.links[link];
        Term {
            link,
            slot: from.ring.slot(self.row, from.tokens),
            law: &from.law,
        }
    }
}

/// The variance that a prediction lacks for a stamp to be within [`JUMP`] deviations of it.
fn excess(predicted: Shape, stamp: f64) -> f64 {
    (((stamp - predicted.mean) / JUMP).powi(2) - predicted.variance).max(0.0)
}
