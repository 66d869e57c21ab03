//! Which stamps of a row to believe.
//!
//! Bounds on every event are carried through the row before it is taken. A stamp outside its bounds
//! is a conflict, and the reading that leaves the fewest conflicts wins.

use super::bound::Bound;
use super::law::Range;
use super::plan::{Node, Plan};
use super::shape::Shape;
use super::track::Track;
use crate::history::EPSILON;

/// How many standard deviations a past firing may be off.
pub(super) const DEVIATIONS: f64 = 5.0;

/// After this many conflicts in a row on one side, an event's stamps are believed.
const PERSISTENT: f64 = 3.0;

/// How a track is to take a row, beside which stamps it keeps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ruling {
    /// The step of the clock before the row.
    pub(super) shift: f64,
    /// The size of the greatest conflict that is believed.
    pub(super) jump: f64,
    /// Whether a stamp that is believed goes back in time.
    pub(super) is_break: bool,
    /// Whether an input with no stamp may have broken its pace.
    pub(super) blames_input: bool,
    /// Whether an event has nothing to be predicted from.
    pub(super) needs_guesses: bool,
}

/// What a pass over a row found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) conflicts: usize,
    /// Whether a stamp needs a delay far out in its tail, or a past that is not known.
    pub(super) has_doubts: bool,
    needs_guesses: bool,
    next: Option<Conflict>,
}

impl Tally {
    /// The ruling that takes the row as it is.
    pub(super) fn ruling(self) -> Ruling {
        Ruling {
            needs_guesses: self.needs_guesses,
            ..Ruling::default()
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Conflict {
    rank: usize,
    /// How late the stamp is.
    miss: f64,
    follows_unseen: bool,
}

/// When an event can happen.
#[derive(Clone, Copy, Debug)]
struct Bounds {
    least: f64,
    likely: f64,
    /// With no delay far out in its tail.
    usual: f64,
    /// With one.
    most: f64,
    /// Whether it waits for an input that has a pace but no stamp.
    follows_unseen: bool,
}

impl Bounds {
    const fn exact(time: f64) -> Self {
        Self {
            least: time,
            likely: time,
            usual: time,
            most: time,
            follows_unseen: false,
        }
    }

    #[inline]
    fn of(shape: Shape, shift: f64, tail: f64) -> Self {
        let (likely, width) = (shape.mean + shift, DEVIATIONS * shape.variance.sqrt());
        Self {
            least: likely - width,
            likely,
            usual: likely + width,
            most: likely + width + if width > 0.0 { tail } else { 0.0 },
            follows_unseen: false,
        }
    }

    /// Makes the event wait for a token too.
    #[inline]
    fn wait(&mut self, from: Self, mean: f64, Range { least, usual, most }: Range) {
        self.least = self.least.at_least(from.least + least);
        self.likely = self.likely.at_least(from.likely + mean);
        self.usual = self.usual.at_least(from.usual + usual);
        self.most = self
            .most
            .at_least(from.most + usual)
            .at_least(from.usual + most);
        self.follows_unseen |= from.follows_unseen;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Screen {
    /// By event.
    bounds: Vec<Bounds>,
    /// By event: the longest tail among the delays that lead to it in a few steps.
    tails: Vec<f64>,
    /// The stamps that the last ruling keeps.
    pub(super) kept: Vec<Option<f64>>,
}

impl Screen {
    pub(super) fn new(plan: &Plan) -> Self {
        let mut tails = vec![0.0_f64; plan.nodes.len()];
        for _ in 0..3 {
            let before = tails.clone();
            for node in &plan.nodes {
                for link in &node.links {
                    let own = link.law.range.most - link.law.range.usual;
                    tails[node.event] = tails[node.event].max(own).max(before[link.from]);
                }
            }
        }
        Self {
            bounds: vec![Bounds::exact(EPSILON); tails.len()],
            kept: vec![None; tails.len()],
            tails,
        }
    }

    /// Whether every event has a time and every stamp is within its usual bounds, as in most rows.
    /// Then [`check`](Self::check), which takes three times as long, would find nothing.
    #[inline(always)]
    pub(super) fn is_plain(&mut self, plan: &Plan, track: &Track, stamps: &[Option<f64>]) -> bool {
        let (row, bounds) = (track.row + 1, &mut self.bounds[..stamps.len()]);
        for node in &plan.nodes {
            let (mut least, mut usual, stamp) = (EPSILON, EPSILON, stamps[node.event]);
            for link in &node.links {
                let source = if link.tokens == 0 {
                    bounds[link.from]
                } else {
                    let slot = link.ring.slot(row, link.tokens);
                    Bounds::of(track.belief.shapes[slot.column], 0.0, 0.0)
                };
                least = least.at_least(source.least + link.law.range.least);
                usual = usual.at_least(source.usual + link.law.range.usual);
            }
            if node.links.is_empty() {
                Bounds { least, usual, .. } = source_bounds(track, node, 0.0, stamp.is_some());
            }
            if let Some(stamp) = stamp {
                if usual > EPSILON && (stamp < least - plan.scale || stamp > usual + plan.scale) {
                    return false;
                }
                (least, usual) = (stamp, stamp);
            } else if usual == EPSILON {
                return false;
            }
            let bounds = &mut bounds[node.event];
            (bounds.least, bounds.usual) = (least, usual);
        }
        true
    }

    /// Counts the conflicts of a row as it is.
    pub(super) fn check(&mut self, plan: &Plan, track: &Track, stamps: &[Option<f64>]) -> Tally {
        self.kept.copy_from_slice(stamps);
        self.pass::<false>(plan, track, 0.0, 0)
    }

    /// Sets aside every stamp that is in conflict or in doubt.
    pub(super) fn distrust(
        &mut self,
        plan: &Plan,
        track: &Track,
        stamps: &[Option<f64>],
    ) -> Ruling {
        self.kept.copy_from_slice(stamps);
        self.pass::<true>(plan, track, 0.0, 0).ruling()
    }

    /// Settles each conflict in turn, in favour of the stamp if `is_credulous`. Costs O(places) for
    /// each.
    pub(super) fn judge(
        &mut self,
        plan: &Plan,
        track: &mut Track,
        stamps: &[Option<f64>],
        is_credulous: bool,
    ) -> Ruling {
        let mut tally = self.check(plan, track, stamps);
        let is_source = |node: &&Node| node.links.is_empty();
        let sources = || plan.nodes.iter().filter(is_source);
        let has_input = sources().any(|node| stamps[node.event].is_some());
        let lacks_input = sources().any(|node| stamps[node.event].is_none());
        let (mut ruling, mut is_first, mut is_whole_row) = (Ruling::default(), true, false);
        while let Some(Conflict {
            rank,
            miss,
            follows_unseen,
        }) = tally.next
        {
            let (node, is_late) = (&plan.nodes[rank], miss > 0.0);
            let is_pause = is_late && node.links.is_empty();
            let stamp = self.kept[node.event].take();
            let aside = self.pass::<false>(plan, track, ruling.shift, rank + 1);
            self.kept[node.event] = stamp;
            // A late stamp behind a timely input is a breakdown, not a step of the clock.
            let may_shift =
                std::mem::take(&mut is_first) && !(is_late && (has_input || follows_unseen));
            let shifted = may_shift
                .then(|| self.pass::<false>(plan, track, miss, rank + 1))
                .filter(|shifted| shifted.conflicts < tally.conflicts);
            let cost = shifted.map_or(tally.conflicts, |shifted| shifted.conflicts + 1);
            // Stamps that all move together share a clock, so they do not vouch for each other.
            is_whole_row |= shifted.is_some() && !has_input && track.row > 0;
            let is_expected = is_pause || (is_late && follows_unseen) || track.is_shaken(miss);
            let is_vouched = cost <= aside.conflicts && !is_whole_row;
            let is_persistent = persists(track, node, stamp.unwrap_or(EPSILON), is_late);
            if is_credulous
                || is_persistent
                || is_vouched
                || (is_expected && cost <= aside.conflicts + 1)
            {
                if shifted.is_some() {
                    ruling.shift = miss;
                } else {
                    ruling.blames_input |= is_late && lacks_input && !is_pause;
                }
                if !is_pause {
                    ruling.jump = ruling.jump.max(miss.abs());
                }
                ruling.is_break |= !is_late;
                tally = self.pass::<false>(plan, track, ruling.shift, rank + 1);
            } else {
                self.kept[node.event] = None;
                tally = aside;
            }
        }
        ruling.needs_guesses = tally.needs_guesses;
        ruling
    }

    /// Carries the bounds through the kept stamps, with the past moved by `shift`, and finds the
    /// first conflict from rank `from` on.
    fn pass<const DISTRUSTS: bool>(
        &mut self,
        plan: &Plan,
        track: &Track,
        shift: f64,
        from: usize,
    ) -> Tally {
        let (row, mut tally) = (track.row + 1, Tally::default());
        // Just after a jump, the events that no stamp has reached are only roughly known.
        let slack = plan.scale + 0.1 * track.recent_jump();
        for (rank, node) in plan.nodes.iter().enumerate() {
            let mut bounds = Bounds::exact(EPSILON);
            for link in &node.links {
                let mut source = self.bounds[link.from];
                if link.tokens > 0 {
                    let shape = track.belief.shapes[link.ring.slot(row, link.tokens).column];
                    source = Bounds::of(shape, shift, self.tails[link.from]);
                    if shape.mean == EPSILON && is_unknown(plan, track, link.from) {
                        source.most = f64::INFINITY;
                    }
                }
                bounds.wait(source, link.law.shape.mean, link.law.range);
            }
            let stamp = self.kept[node.event];
            if node.links.is_empty() {
                bounds = source_bounds(track, node, shift, stamp.is_some());
                tally.needs_guesses |= stamp.is_none() && track.habits[node.event].is_open();
            } else {
                tally.needs_guesses |= bounds.likely == EPSILON && stamp.is_none();
            }
            if let Some(stamp) = stamp {
                let margin = slack + 64.0 * f64::EPSILON * stamp.abs();
                let is_timed = bounds.likely > EPSILON;
                let is_conflict =
                    is_timed && (stamp < bounds.least - margin || stamp > bounds.most + margin);
                let is_doubt = is_timed && stamp > bounds.usual + margin;
                if DISTRUSTS && (is_conflict || is_doubt) {
                    self.kept[node.event] = None;
                } else {
                    tally.has_doubts |= is_doubt;
                    let miss = stamp - bounds.likely;
                    if is_conflict {
                        tally.conflicts += 1;
                        let follows_unseen = bounds.follows_unseen;
                        let conflict = (rank >= from).then_some(Conflict {
                            rank,
                            miss,
                            follows_unseen,
                        });
                        tally.next = tally.next.or(conflict);
                    }
                    if is_conflict && is_doubt && node.is_leaf {
                        self.delay_watched(node, miss);
                    }
                    bounds = Bounds::exact(stamp);
                }
            }
            self.bounds[node.event] = bounds;
        }
        tally
    }

    /// To believe a late sensor is to believe that what it watches was late.
    #[cold]
    fn delay_watched(&mut self, sensor: &Node, miss: f64) {
        for link in sensor.links.iter().filter(|link| link.tokens == 0) {
            let bounds = &mut self.bounds[link.from];
            if self.kept[link.from].is_none() {
                if sensor.links.len() == 1 {
                    bounds.least += miss;
                    bounds.likely += miss;
                }
                bounds.usual += miss;
                bounds.most += miss;
            }
        }
    }
}

/// Whether a past firing at ε may really have had a time: it is from before the log, or an input.
#[cold]
fn is_unknown(plan: &Plan, track: &Track, event: usize) -> bool {
    let habit = &track.habits[event];
    !plan.nodes[plan.ranks[event]].links.is_empty() || habit.is_open() || habit.pace.is_seen()
}

/// When a source can come. Its stamp is not questioned until its pace has settled.
#[inline(always)]
fn source_bounds(track: &Track, node: &Node, shift: f64, is_stamped: bool) -> Bounds {
    let (habit, row) = (&track.habits[node.event], track.row + 1);
    let mut bounds = Bounds::exact(EPSILON);
    if habit.pace.is_settled() || (habit.pace.is_known() && !is_stamped) {
        let last = track.belief.shapes[node.ring.slot(row, 1).column];
        let gap = habit.gap(row);
        let (mut range, pace) = (Range::of(gap), gap.mean.abs());
        range.least -= 2.0 * pace;
        if is_stamped {
            range.usual += pace;
            range.most += pace;
        }
        bounds.wait(Bounds::of(last, shift, 0.0), gap.mean, range);
        bounds.follows_unseen = !is_stamped;
    } else if habit.is_open() {
        bounds.most = f64::INFINITY;
    }
    bounds
}

/// Counts a conflict, and says whether the event's stamps have been off for too long to be glitches.
/// A clock that has stopped never is.
fn persists(track: &mut Track, node: &Node, stamp: f64, is_late: bool) -> bool {
    let habit = &mut track.habits[node.event];
    let side = if is_late { 1.0 } else { -1.0 };
    let goes_on = habit.streak * side > 0.0 && stamp > habit.last_conflict.1;
    habit.streak = if goes_on { habit.streak + side } else { side };
    habit.last_conflict = (track.row + 1, stamp);
    habit.streak.abs() > PERSISTENT
}
