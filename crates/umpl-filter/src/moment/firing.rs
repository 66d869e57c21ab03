//! One firing of one event: its prediction, and its stamp if it has one.

use super::backlog::{BATCH, Backlog};
use super::belief::JOINT;
use super::crowd::{CROWD, Token};
use super::law::Law;
use super::maximum::{Fresh, is_far_behind, maximum};
use super::plan::{Link, Node, Plan, Slot};
use super::shape::Shape;
use super::stamp::{Finding, Term, blur, condition, condition_one, force};
use super::track::Track;
use crate::history::EPSILON;

/// A stamp further off than this many standard deviations is a jump, not the sum of usual delays.
const JUMP: f64 = 8.0;

/// A stamp within this many standard deviations of its prediction is usual.
const USUAL: f64 = 3.0;

/// Room for the work on one event.
#[derive(Debug)]
pub(super) struct Workspace {
    /// The tokens that may bind, with the slope of the event on each.
    pub(super) terms: Vec<(Slot, f64)>,
    /// By link, if the places are followed.
    pub(super) findings: Vec<Finding>,
    /// The link of each of `terms`, and the probability that it binds.
    pub(super) links: Vec<(usize, f64)>,
    /// The links that a place's lead is measured against.
    pub(super) likeliest: Vec<usize>,
    pub(super) backlog: Backlog,
    /// By term, if there are many.
    pub(super) crowd: Vec<Token>,
}

impl Workspace {
    pub(super) fn new(plan: &Plan) -> Self {
        let links = plan.nodes.iter().map(|node| node.links.len());
        let links = links.max().unwrap_or(0);
        Self::with_room(links, Backlog::new(links, plan.width()))
    }

    fn with_room(links: usize, backlog: Backlog) -> Self {
        Self {
            terms: vec![(Slot::default(), 0.0); 2 * links],
            findings: vec![Finding::default(); links],
            links: vec![(0, 0.0); links],
            likeliest: Vec::with_capacity(links),
            backlog,
            crowd: Vec::with_capacity(links),
        }
    }
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::with_room(self.links.len(), self.backlog.clone())
    }
}

impl Track {
    /// Fires an event that waits for places, and returns its prediction. If that is ε and there is
    /// no stamp, it takes the `guess`.
    #[inline(always)]
    pub(super) fn fire(
        &mut self,
        plan: &Plan,
        work: &mut Workspace,
        node: &Node,
        kept: &[Option<f64>],
        guess: impl FnOnce() -> Shape,
    ) -> Shape {
        let (predicted, count) = self.predict(plan, work, node);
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
            self.blind_rows = 0.0;
            self.observe(plan, work, node, kept, (stamp, predicted, count));
        }
        if plan.follows_places {
            self.open_places(plan, work, node, stamp.is_some());
        }
        match stamp {
            Some(stamp) => self.belief.set_alone(plan, slot, Shape::exact(stamp)),
            None if count == 0 => self.belief.set_alone(plan, slot, guess()),
            None => {
                self.belief.set(plan, slot, predicted, &work.terms[..count]);
                if plan.follows_places {
                    self.tie_places(plan, work, node);
                }
            }
        }
        predicted
    }

    /// Fires a source, which comes a gap after its last firing if it has a pace and no `guess`.
    #[inline(never)]
    pub(super) fn arrive(
        &mut self,
        plan: &Plan,
        node: &Node,
        stamp: Option<f64>,
        guess: Option<Shape>,
    ) {
        let (slot, last) = (node.ring.slot(self.row, 0), node.ring.slot(self.row, 1));
        let before = self.belief.shapes[last.column];
        let habit = &mut self.habits[node.event];
        let is_paced = habit.pace.is_known() && guess.is_none() && before.mean > EPSILON;
        let Some(stamp) = stamp else {
            return if is_paced {
                self.belief
                    .set(plan, slot, before + habit.gap(self.row), &[(last, 1.0)]);
            } else {
                self.belief
                    .set_alone(plan, slot, guess.unwrap_or(Shape::EPSILON));
            };
        };
        if is_paced && before.variance > 0.0 {
            let law = &Law::gaussian(habit.gap(self.row));
            let term = Term {
                link: 0,
                slot: last,
                law,
            };
            let noise = law.shape.variance + excess(before + law.shape, stamp);
            force(&mut self.belief, plan, term, stamp, noise);
        }
        habit.pace.record(self.row, stamp);
        self.belief.set_alone(plan, slot, Shape::exact(stamp));
    }

    /// The latest of an event's tokens, and how many of them it leaves in the workspace.
    #[inline(always)]
    pub(super) fn predict(&self, plan: &Plan, work: &mut Workspace, node: &Node) -> (Shape, usize) {
        if node.links.len() <= CROWD {
            self.race::<false>(work, node)
        } else {
            self.race_widely(plan, work, node)
        }
    }

    #[inline(never)]
    fn race_widely(&self, plan: &Plan, work: &mut Workspace, node: &Node) -> (Shape, usize) {
        match self.race::<true>(work, node) {
            found @ (_, count) if count > CROWD => (self.of_crowd(plan, work, node, found), count),
            found => found,
        }
    }

    #[inline(always)]
    fn race<const IS_WIDE: bool>(&self, work: &mut Workspace, node: &Node) -> (Shape, usize) {
        let terms = &mut work.terms[..node.links.len()];
        let links = &mut work.links[..node.links.len()];
        let source = |link: &Link| {
            let slot = link.ring.slot(self.row, link.tokens);
            (slot, self.belief.shapes[slot.column] + link.law.shape)
        };
        // With the likeliest token first, no time goes on a race between two that will both lose.
        let (mut leader, mut lead) = (0, EPSILON);
        for (index, link) in node.links.iter().enumerate() {
            let mean = source(link).1.mean;
            (leader, lead) = if mean > lead {
                (index, mean)
            } else {
                (leader, lead)
            };
        }
        if lead == EPSILON {
            return (Shape::EPSILON, 0);
        }
        let first = &node.links[leader];
        let ((slot, mut latest), mut count) = (source(first), 1);
        (terms[0], links[0]) = ((slot, 1.0), (leader, 1.0));
        let mut fresh = Fresh {
            thirds: [first.law.shape.third; 2],
            is_skewed: first.law.is_skewed,
            blind_rows: self.blind_rows,
        };
        // How many tokens are in the backlog, and by what their slopes and chances have since shrunk.
        let (mut held, mut scales) = (0, [1.0; 2]);
        for (index, link) in node.links.iter().enumerate() {
            if index == leader {
                continue;
            }
            let (slot, ready) = source(link);
            if is_far_behind(ready, latest) {
                continue;
            }
            fresh.thirds[1] = link.law.shape.third;
            fresh.is_skewed |= link.law.is_skewed;
            // An iterator's sum would not be inlined.
            let mut covariance = 0.0;
            if IS_WIDE && count >= BATCH {
                if count == held + BATCH {
                    work.backlog.release(&mut terms[..held], links, scales);
                    work.backlog.hold(&terms[..count]);
                    (held, scales) = (count, [1.0; 2]);
                }
                covariance = scales[0] * work.backlog.covariance(&self.belief, slot);
            }
            for &(other, slope) in &terms[held..count] {
                covariance += slope * self.belief.covariance(slot, other);
            }
            if let Some((max, stays, extra)) = maximum(latest, ready, covariance, fresh) {
                for (term, link) in terms[held..count].iter_mut().zip(&mut links[held..count]) {
                    term.1 *= stays + extra[0];
                    link.1 *= stays;
                }
                scales = [scales[0] * (stays + extra[0]), scales[1] * stays];
                fresh.thirds[0] = stays * fresh.thirds[0] + (1.0 - stays) * fresh.thirds[1];
                terms[count] = (slot, 1.0 - stays + extra[1]);
                links[count] = (index, 1.0 - stays);
                (latest, count) = (max, count + 1);
            }
        }
        if held > 0 {
            work.backlog.release(&mut terms[..held], links, scales);
        }
        (latest, count)
    }

    #[inline(always)]
    fn observe(
        &mut self,
        plan: &Plan,
        work: &mut Workspace,
        node: &Node,
        kept: &[Option<f64>],
        (stamp, predicted, count): (f64, Shape, usize),
    ) {
        let term = self.term(node, work.links[0].0);
        // A stamp in the usual range gives no reason to look again at the tokens that were ruled out.
        let is_usual = (stamp - predicted.mean).powi(2) < USUAL * USUAL * predicted.variance;
        let is_alone = node.links.len() == 1 || (count == 1 && is_usual);
        if is_alone && condition_one(&mut self.belief, plan, term, stamp) {
            work.findings[term.link].delay = stamp - self.belief.shapes[term.slot.column].mean;
        } else {
            self.observe_among(plan, work, node, kept, (stamp, predicted));
        }
    }

    #[inline(never)]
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
        for (link, finding) in work.findings[..node.links.len()].iter_mut().enumerate() {
            let term = self.term(node, link);
            let source = self.belief.shapes[term.slot.column];
            let (ready, blur) = (source + term.law.shape, blur(plan, stamp));
            let tail = if source.is_skewed() { 12.0 } else { 5.0 };
            let most = source.mean + tail * (source.variance + blur).sqrt() + term.law.range.most;
            let score = (stamp - ready.mean) / (ready.variance + blur).sqrt();
            let position = scores[..count].partition_point(|&other| other <= score);
            finding.binding = 0.0;
            if stamp <= most && position < JOINT {
                count = JOINT.min(count + 1);
                for later in (position + 1..count).rev() {
                    (terms[later], scores[later]) = (terms[later - 1], scores[later - 1]);
                }
                (terms[position], scores[position]) = (term, score);
            }
        }
        let (near, findings) = (&terms[..count], &mut work.findings[..]);
        if count > 1 && condition(&mut self.belief, plan, near, stamp, findings) {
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
