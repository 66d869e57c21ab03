//! The latest of many tokens that all have a chance.
//!
//! Taken a pair at a time, each maximum is given a tail that the next one feeds on, and the result
//! drifts late. So the tokens are split into a part that all share and independent parts of their own,
//! whose distribution functions multiply.

use super::bound::Bound;
use super::firing::Workspace;
use super::law::{Law, Role};
use super::plan::{Link, Node, Plan};
use super::shape::Shape;
use super::track::Track;

/// More tokens than this are a crowd.
pub(super) const CROWD: usize = 6;

/// Levels whose quantiles, under these weights, give a mean and a variance (Pearson and Tukey,
/// *Approximate means and standard deviations based on distances between percentage points of
/// frequency curves*).
const POINTS: [(f64, f64); 3] = [(0.05, 0.185), (0.5, 0.63), (0.95, 0.185)];

/// Three quantiles cannot stand for a law of a greater skewness, nor for one of several modes.
const LONG_TAILED: f64 = 3.0;

/// The quantiles are sought within this many deviations of the pairwise maximum, in so many steps.
const REACH: f64 = 8.0;
const BISECTIONS: usize = 10;

/// The parts are taken as independent if their last delays make up this share of their variance.
const SURE: f64 = 0.8;

/// What a token does not share with the others: a law, and the rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    rest: Shape,
    /// The link into its source whose delay is the law, unless that is the token's own delay.
    earlier: Option<usize>,
}

impl Track {
    /// Corrects the `pairwise` maximum of the `count` tokens in the workspace.
    ///
    /// If some are more alike than others, taking them as independent errs late. Where that may be
    /// so, the earlier of the two results stands.
    #[inline(never)]
    pub(super) fn of_crowd(
        &self,
        plan: &Plan,
        work: &mut Workspace,
        node: &Node,
        (pairwise, count): (Shape, usize),
    ) -> Shape {
        let (shared, mut linear) = self.split_crowd(work, count);
        let (mut fresh, mut all) = (0.0, 0.0);
        for (at, token) in work.crowd.iter_mut().enumerate() {
            let link = &node.links[work.links[at].0];
            linear += work.terms[at].1.powi(2) * link.law.shape.variance;
            all += token.rest.variance + link.law.shape.variance;
            fresh += token.look_back(plan, link);
            let law = token.law(plan, link);
            let Shape {
                variance, third, ..
            } = token.rest + law.shape;
            if law.is_lumpy || third * third > LONG_TAILED.powi(2) * variance.powi(3) {
                return pairwise;
            }
        }
        let (reach, blur) = (REACH * pairwise.variance.sqrt(), 1e-8 * pairwise.variance);
        let is_past = |time: f64, level: f64| {
            let mut chance = 1.0;
            work.crowd.iter().zip(&work.links).all(|(token, link)| {
                let law = token.law(plan, &node.links[link.0]);
                let gap = (pairwise.mean - token.rest.mean) + time;
                chance *= law.weigh(token.rest, gap, Role::Earlier, blur).0;
                chance >= level
            })
        };
        let points = POINTS.map(|(level, weight)| {
            let (mut time, mut step) = (0.0, reach);
            for _ in 0..BISECTIONS {
                step *= 0.5;
                time += if is_past(time, level) { -step } else { step };
            }
            (time, weight)
        });
        let shift: f64 = points.iter().map(|(time, weight)| time * weight).sum();
        if shift >= 0.0 && fresh < SURE * all {
            return pairwise;
        }
        let square = |(time, weight): &(f64, f64)| weight * (time - shift).powi(2);
        let own: f64 = points.iter().map(square).sum();
        // With less than its slopes explain, the covariance would not be one.
        let variance = (shared + own).at_least(linear);
        Shape {
            mean: pairwise.mean + shift,
            ..pairwise.rescaled(variance)
        }
    }

    /// Leaves each source's own part in the workspace. Returns the variance that they share, and that
    /// of their sum under the slopes.
    fn split_crowd(&self, work: &mut Workspace, count: usize) -> (f64, f64) {
        let terms = &mut work.terms[..count];
        let total: f64 = terms.iter().map(|term| term.1).sum();
        let (mut linear, mut cross, mut pairs) = (0.0, 0.0, f64::MIN_POSITIVE);
        work.backlog.hold(terms);
        work.crowd.clear();
        for &(slot, slope) in &*terms {
            let mut source = self.belief.shapes[slot.column];
            let with_all = work.backlog.covariance(&self.belief, slot);
            let (with_others, others) = (with_all - slope * source.variance, total - slope);
            linear += slope * with_all;
            cross += slope * with_others;
            pairs += slope * others;
            source.variance -= 2.0 * with_others / others.at_least(f64::MIN_POSITIVE);
            work.crowd.push(Token {
                rest: source,
                earlier: None,
            });
        }
        work.backlog.release(terms, &mut work.links, [1.0; 2]);
        let shared = (cross / pairs).at_least(0.0);
        for (token, (slot, _)) in work.crowd.iter_mut().zip(&*terms) {
            let variance = (token.rest.variance + shared).at_least(0.0);
            token.rest = self.belief.shapes[slot.column].rescaled(variance);
        }
        (shared, linear)
    }
}

impl Token {
    /// Takes a delay into its source as the law, if that is about all of the source's own part and
    /// wider than the delay of its `link`. Returns the variance of the two delays.
    fn look_back(&mut self, plan: &Plan, link: &Link) -> f64 {
        let (source, last) = (self.rest, link.law.shape);
        let is_all =
            |delay: &Shape| (SURE..SURE.recip()).contains(&(delay.variance / source.variance));
        let mut delays = into(plan, link)
            .iter()
            .map(|link| link.law.shape)
            .enumerate();
        let Some((at, delay)) = delays.find(|(_, delay)| is_all(delay)) else {
            return last.variance;
        };
        if delay.variance > last.variance {
            let left = (source.variance - delay.variance).at_least(0.0);
            self.rest = Shape::gaussian(source.mean - delay.mean, left) + last;
            self.earlier = Some(at);
        }
        last.variance + delay.variance
    }

    fn law<'a>(&self, plan: &'a Plan, link: &'a Link) -> &'a Law {
        &self.earlier.map_or(link, |at| &into(plan, link)[at]).law
    }
}

/// The links into the source of a link.
fn into<'a>(plan: &'a Plan, link: &Link) -> &'a [Link] {
    &plan.nodes[plan.ranks[link.from]].links
}
