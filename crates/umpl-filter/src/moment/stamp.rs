//! Conditioning on the exact time of a maximum.
//!
//! One term equals the stamp and the others are earlier. Each choice of that term is conditioned on
//! in turn, and the results are merged by their moments.

use super::belief::{Belief, JOINT, dot, used};
use super::bound::Bound;
use super::law::{Law, Role};
use super::plan::{Plan, Slot};
use super::shape::Shape;

/// A stamp whose density, per standard deviation, is below this is beyond the shapes' reach.
const UNEXPLAINED: f64 = 1e-7;

/// A case with this share of the weight so far is dropped.
const UNLIKELY: f64 = 1e-3;

/// A token that an event waits for.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    /// Its position among the links of the event.
    pub(super) link: usize,
    pub(super) slot: Slot,
    pub(super) law: &'a Law,
}

/// What a stamp says of a term.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Finding {
    pub(super) binding: f64,
    pub(super) delay: f64,
}

/// The least variance of a term, so that rounding does not hide an exact one.
pub(super) fn blur(plan: &Plan, stamp: f64) -> f64 {
    let deviation = 1e-4 * plan.scale + 16.0 * f64::EPSILON * stamp.abs();
    (deviation * deviation).at_least(f64::MIN_POSITIVE)
}

/// Conditions on a stamp with one term. Returns `false`, and changes nothing, if it is unexplained.
#[inline(always)]
pub(super) fn condition_one(belief: &mut Belief, plan: &Plan, term: Term, stamp: f64) -> bool {
    let (source, blur) = (belief.shapes[term.slot.column], blur(plan, stamp));
    // An exact term needs no density, and leaves its source exact.
    let blur = if source.variance > 0.0 { 0.0 } else { blur };
    let (density, after) = term
        .law
        .weigh(source, stamp - source.mean, Role::Binding, blur);
    let variance = (source.variance + term.law.shape.variance).at_least(blur);
    let is_explained = density * variance.sqrt() > UNEXPLAINED && after.fourth.is_finite();
    if is_explained {
        belief.revise(plan, term.slot, after);
    }
    is_explained
}

/// The sources of the terms given some evidence, both as they then are and as an update of the
/// whole belief.
#[derive(Clone, Copy)]
struct Case<const N: usize> {
    weight: f64,
    moved: [f64; N],
    shift: [f64; N],
    shrink: [[f64; N]; N],
}

impl<const N: usize> Case<N> {
    const fn new(weight: f64) -> Self {
        Self {
            weight,
            moved: [0.0; N],
            shift: [0.0; N],
            shrink: [[0.0; N]; N],
        }
    }
}

/// Conditions on a stamp with 2 to [`JOINT`] terms, and notes its `findings` by link. Returns `false`,
/// and changes nothing, if it is unexplained.
pub(super) fn condition(
    belief: &mut Belief,
    plan: &Plan,
    terms: &[Term],
    stamp: f64,
    findings: &mut [Finding],
) -> bool {
    match terms.len() {
        2 => merge_cases::<2>(belief, plan, terms, stamp, findings),
        3 => merge_cases::<3>(belief, plan, terms, stamp, findings),
        _ => merge_cases::<JOINT>(belief, plan, terms, stamp, findings),
    }
}

fn merge_cases<const N: usize>(
    belief: &mut Belief,
    plan: &Plan,
    terms: &[Term],
    stamp: f64,
    by_link: &mut [Finding],
) -> bool {
    let count = used::<N>(terms.len());
    let terms = &terms[..count];
    let (mut prior, mut slots) = ([[0.0; N]; N], [Slot::default(); N]);
    let mut widest = blur(plan, stamp);
    for (i, term) in terms.iter().enumerate() {
        slots[i] = term.slot;
        for (j, other) in terms.iter().enumerate() {
            prior[i][j] = belief.covariance(term.slot, other.slot);
        }
        widest = widest.at_least(prior[i][i] + term.law.shape.variance);
    }
    let (mut all, mut findings) = (Case::<N>::new(0.0), [Finding::default(); N]);
    let least = UNEXPLAINED / widest.sqrt();
    for binding in 0..count {
        let Some(case) = suppose(
            belief,
            terms,
            &prior,
            binding,
            (stamp, blur(plan, stamp)),
            least.at_least(UNLIKELY * all.weight),
        ) else {
            continue;
        };
        all.weight += case.weight;
        findings[binding].binding = case.weight;
        add_multiple(&mut all.shift[..count], case.weight, &case.shift);
        for (i, term) in terms.iter().enumerate() {
            add_multiple(&mut all.shrink[i][..count], case.weight, &case.shrink[i]);
            add_multiple(
                &mut all.shrink[i][..count],
                -case.weight * case.shift[i],
                &case.shift,
            );
            if plan.follows_places {
                let room = stamp - belief.shapes[term.slot.column].mean - case.moved[i];
                let delay = if i == binding {
                    room
                } else {
                    term.law.mean_below(room)
                };
                findings[i].delay += case.weight * delay;
            }
        }
    }
    let scale = all.weight.recip();
    all.shift = all.shift.map(|shift| shift * scale);
    for (i, finding) in findings[..count].iter_mut().enumerate() {
        for j in 0..count {
            all.shrink[i][j] = all.shrink[i][j] * scale + all.shift[i] * all.shift[j];
        }
        finding.binding *= scale;
        finding.delay *= scale;
    }
    let is_explained = (0..count).all(|i| all.shrink[i][i].is_finite());
    if is_explained {
        if (0..count).any(|i| prior[i][i] > 0.0) {
            belief.revise_jointly(plan, &slots[..count], &all.shift, &all.shrink);
        }
        for (term, finding) in terms.iter().zip(findings) {
            by_link[term.link] = finding;
        }
    }
    is_explained
}

#[inline]
fn add_multiple(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// The case that one term binds, unless its density is below `least`.
fn suppose<const N: usize>(
    belief: &Belief,
    terms: &[Term],
    prior: &[[f64; N]; N],
    binding: usize,
    (stamp, blur): (f64, f64),
    least: f64,
) -> Option<Case<N>> {
    let (count, mut case) = (used::<N>(terms.len()), Case::new(1.0));
    for turn in 0..count {
        let i = (binding + turn) % count;
        // The covariances with source i are now C·loading, where C has the prior ones.
        let mut loading = [0.0; N];
        for (j, loading) in loading[..count].iter_mut().enumerate() {
            *loading = f64::from(i == j) - dot(&case.shrink[j][..count], &prior[i]);
        }
        let loading = &loading[..count];
        let source = belief.shapes[terms[i].slot.column];
        let variance = dot(loading, &prior[i]).at_least(0.0);
        let role = if i == binding {
            Role::Binding
        } else {
            Role::Earlier
        };
        let gap = stamp - source.mean - case.moved[i];
        let (weight, after) = terms[i]
            .law
            .weigh(source.rescaled(variance), gap, role, blur);
        case.weight *= weight;
        if case.weight.is_nan() || case.weight <= least {
            return None;
        }
        if variance > blur {
            let shift = after.mean / variance;
            let shrink = (1.0 - after.variance / variance) / variance;
            add_multiple(&mut case.shift, shift, loading);
            for j in 0..count {
                case.moved[j] += shift * dot(loading, &prior[j]);
                add_multiple(&mut case.shrink[j], shrink * loading[j], loading);
            }
        }
    }
    Some(case)
}

/// A Kalman update that makes one term equal the stamp, with this variance for its delay.
pub(super) fn force(belief: &mut Belief, plan: &Plan, term: Term, stamp: f64, noise: f64) {
    let source = belief.shapes[term.slot.column];
    if source.variance > 0.0 {
        let gain = source.variance / (source.variance + noise);
        let lateness = stamp - source.mean - term.law.shape.mean;
        belief.revise(
            plan,
            term.slot,
            Shape::gaussian(gain * lateness, gain * noise),
        );
    }
}
