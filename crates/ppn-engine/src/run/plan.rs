//! What a run must look at again after a firing, worked out once for the net.

use particle_density::Distribution;

use super::lottery::{Entrant, Layout};
use super::script::Scripts;
use crate::clock::Clock;
use crate::net::Need;
use crate::{Place, Servers, Transition};

/// What a change in the tokens of a place can affect.
#[derive(Clone, Copy, Debug)]
pub(super) enum Watcher {
    /// This transition, which must be judged again.
    Transition(usize),
    /// This member of the lottery, which is enabled just when this need is met.
    Member(usize, Need),
    /// This gate of the lottery, which is open just when this need is met.
    Gate(usize, Need),
}

/// How a run treats one transition.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// The symbolic places whose tokens it can change.
    pub(super) changes: Box<[usize]>,
    /// Its needs, but for those that gates see to.
    pub(super) needs: Box<[Need]>,
    /// Whether tokens alone enable it.
    pub(super) is_plain: bool,
    /// Its index in [`Plan::timed`].
    pub(super) timer: Option<usize>,
    /// Its index in [`Plan::alarmed`].
    pub(super) alarm: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(super) entries: Vec<Entry>,
    /// By symbolic place.
    pub(super) watchers: Vec<Vec<Watcher>>,
    /// The transitions that are judged in every marking, since more than tokens can enable them.
    pub(super) polled: Vec<usize>,
    /// The transitions that keep a timer.
    pub(super) timed: Vec<usize>,
    /// The transitions whose guards compare the time.
    pub(super) alarmed: Vec<usize>,
    /// The priorities that occur, in increasing order.
    pub(super) priorities: Vec<i32>,
    /// The decimal grid on which sums of the constant delays lie.
    pub(super) grid: Clock,
    pub(super) layout: Layout,
    pub(super) scripts: Scripts,
}

impl Plan {
    pub(crate) fn new(
        transitions: &[Transition],
        places: &[Place<u64>],
        is_continuous: bool,
    ) -> Self {
        let mut priorities: Vec<_> = transitions.iter().map(Transition::priority).collect();
        priorities.sort_unstable();
        priorities.dedup();
        let drawn = if is_continuous { transitions } else { &[] };
        let constants = transitions.iter().filter_map(|t| match t.delay() {
            Some(delay @ Distribution::Constant(_)) => Some(delay.mean()),
            _ => None,
        });
        let mut plan = Self {
            entries: Vec::new(),
            watchers: vec![Vec::new(); places.len()],
            polled: Vec::new(),
            timed: Vec::new(),
            alarmed: Vec::new(),
            layout: Layout::new(entrants(drawn, &priorities), drawn.len()),
            scripts: Scripts::default(),
            priorities,
            grid: Clock::dividing(constants),
        };
        for (gate, need) in plan.layout.gates.iter().enumerate() {
            plan.watchers[need.place].push(Watcher::Gate(gate, *need));
        }
        for transition in transitions {
            plan.add(transition, is_continuous);
        }
        plan.scripts = Scripts::new(&plan, transitions, places);
        plan
    }

    /// The symbolic places whose tokens the transition with this index can change.
    #[inline]
    pub(crate) fn changes(&self, transition: usize) -> &[usize] {
        &self.entries[transition].changes
    }

    fn add(&mut self, transition: &Transition, is_continuous: bool) {
        let index = self.entries.len();
        let is_drawn = is_continuous && (transition.is_immediate() || rate(transition).is_some());
        let gated = self.layout.gated.get(index).map_or(&[][..], |needs| needs);
        let needs = transition.needs.iter().filter(|need| !gated.contains(need));
        let reads = transition.guard.as_ref().map(|guard| &guard.reads);
        let enlist = |list: &mut Vec<usize>, belongs: bool| {
            list.extend(belongs.then_some(index));
            belongs.then(|| list.len() - 1)
        };
        let entry = Entry {
            changes: changes(transition),
            needs: needs.copied().collect(),
            is_plain: is_plain(transition),
            timer: enlist(&mut self.timed, !is_drawn && !transition.is_immediate()),
            alarm: enlist(
                &mut self.alarmed,
                reads.is_some_and(|reads| !reads.deadlines.is_empty()),
            ),
        };

        let is_member = is_drawn && entry.is_plain && self.layout.leaves[index].is_none();
        if reads.is_some_and(|reads| reads.is_volatile) || transition.reads_densities() {
            self.polled.push(index);
        } else if let ([need], true) = (&*entry.needs, is_member) {
            self.watchers[need.place].push(Watcher::Member(index, *need));
        } else {
            let mut places: Vec<_> = entry.needs.iter().map(|need| need.place).collect();
            places.extend(reads.iter().flat_map(|reads| &reads.places));
            places.sort_unstable();
            places.dedup();
            for place in places {
                self.watchers[place].push(Watcher::Transition(index));
            }
        }
        self.entries.push(entry);
    }
}

/// The rate of a transition whose delay is exponential.
pub(super) fn rate(transition: &Transition) -> Option<f64> {
    match transition.delay()? {
        Distribution::Exponential(law) => Some(law.rate()),
        _ => None,
    }
}

fn is_plain(transition: &Transition) -> bool {
    transition.guard.is_none() && !transition.reads_densities()
}

fn changes(transition: &Transition) -> Box<[usize]> {
    let mut gains = std::collections::BTreeMap::<usize, i128>::new();
    let arcs = transition.symbolic();
    for (arcs, sign) in [(&arcs.inputs, -1), (&arcs.outputs, 1)] {
        for arc in arcs {
            *gains.entry(arc.place).or_default() += sign * i128::from(arc.weight);
        }
    }
    gains.extend(transition.resets().iter().map(|&place| (place, -1)));
    gains.retain(|_, gain| *gain != 0);
    gains.into_keys().collect()
}

/// The immediate and the exponential transitions.
fn entrants(transitions: &[Transition], priorities: &[i32]) -> Vec<Entrant> {
    let level =
        |transition: &Transition| priorities.partition_point(|&p| p < transition.priority());
    let mut heaviest = vec![0.0; priorities.len()];
    for transition in transitions.iter().filter(|t| t.is_immediate()) {
        let most = &mut heaviest[level(transition)];
        *most = transition.weight().max(*most);
    }
    let entrant = |(index, transition): (usize, &Transition)| {
        let (rank, weight) = if transition.is_immediate() {
            // Scaled so that no sum of weights overflows, and no weight vanishes.
            let weight = transition.weight() / heaviest[level(transition)];
            (level(transition) + 1, weight.max(f64::MIN_POSITIVE))
        } else {
            (0, rate(transition)?)
        };
        // A guard must not be tried on a transition that lacks its tokens.
        let needs = transition.needs.iter().filter(|_| is_plain(transition));
        Some(Entrant {
            transition: index,
            rank: u32::try_from(rank).unwrap_or(u32::MAX),
            weight,
            needs: needs.copied().collect(),
            has_servers: rank == 0 && transition.servers() != Servers::Finite(1),
        })
    };
    transitions.iter().enumerate().filter_map(entrant).collect()
}
