//! What a run must look at again after a firing, worked out once for the net.

use particle_density::Distribution;

use super::lottery::{Entrant, Layout, Switch};
use super::roster::Roster;
use crate::clock::Clock;
use crate::lists::{Lists, narrow};
use crate::net::{Effects, Need};
use crate::{Place, Servers, Transition};

/// The most switches of a place that are copied to each transition that changes it.
const MAX_COPIED: usize = 16;

/// What a change in the tokens of a place can affect.
#[derive(Clone, Copy, Debug)]
pub(super) enum Watcher {
    /// This transition, which must be judged again.
    Transition(u32),
    /// This switch of the lottery, one of too many on the place to copy.
    Switch(Switch),
    /// This cohort, whose shared need is on the place.
    Cohort(u32),
}

/// How a run treats one transition.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Whether tokens alone enable it.
    pub(super) is_plain: bool,
    /// Its index in [`Plan::timed`].
    pub(super) timer: Option<usize>,
    /// Its index in [`Plan::alarmed`].
    pub(super) alarm: Option<usize>,
    /// Its index in [`Plan::rosters`], and its position there.
    pub(super) cohort: Option<(u32, u32)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(super) entries: Vec<Entry>,
    /// The needs of each transition, but for those that gates or its cohort see to.
    pub(super) needs: Lists<Need>,
    /// By symbolic place.
    pub(super) watchers: Lists<Watcher>,
    /// For each transition, the switches of the lottery that its firing can flip.
    pub(super) switches: Lists<Switch>,
    pub(super) all_switches: Vec<Switch>,
    /// For each transition, whether switches see to all that follows from its firing.
    pub(super) is_simple: Vec<bool>,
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
    /// The shortest constant delay, other than 0.
    pub(super) shortest: f64,
    pub(super) layout: Layout,
    pub(super) rosters: Vec<Roster>,
    /// For each transition, whether it has rivals for one place's tokens at most, and none for room.
    /// Empty on the continuous clock.
    pub(super) is_unrivalled: Vec<bool>,
}

impl Plan {
    pub(crate) fn new(
        transitions: &[Transition],
        effects: &Effects,
        places: &[Place<u64>],
        is_continuous: bool,
    ) -> Self {
        let mut priorities: Vec<_> = transitions.iter().map(Transition::priority).collect();
        priorities.sort_unstable();
        priorities.dedup();
        let drawn = if is_continuous { transitions } else { &[] };
        let constants = transitions.iter().filter_map(|t| match t.delay() {
            Some(delay @ Distribution::Constant(_)) if !t.is_immediate() => Some(delay.mean()),
            _ => None,
        });
        let is_drawn = |transition: &Transition| is_continuous && is_drawn(transition);
        let is_timed = |&i: &usize| is_plain(&transitions[i]) && !is_drawn(&transitions[i]);
        let mut plan = Self {
            entries: Vec::new(),
            needs: Lists::default(),
            watchers: Lists::default(),
            switches: Lists::default(),
            all_switches: Vec::new(),
            is_simple: Vec::new(),
            polled: Vec::new(),
            timed: Vec::new(),
            alarmed: Vec::new(),
            layout: Layout::new(entrants(drawn, &priorities), drawn.len()),
            rosters: Roster::gather(transitions, (0..transitions.len()).filter(is_timed)),
            is_unrivalled: unrivalled(&transitions[drawn.len()..], places),
            priorities,
            shortest: constants.clone().fold(f64::INFINITY, f64::min),
            grid: Clock::dividing(constants),
        };
        let mut watchers = vec![Vec::new(); places.len()];
        let mut switches = vec![Vec::new(); places.len()];
        for (gate, need) in plan.layout.gates.iter().enumerate() {
            switches[need.place].push(Switch::gate(gate, need));
        }
        let mut seats = vec![None; transitions.len()];
        for (cohort, roster) in (0..).zip(&plan.rosters) {
            watchers[roster.need.place].push(Watcher::Cohort(cohort));
            for (member, &index) in (0..).zip(&roster.members) {
                seats[index] = Some((cohort, member));
            }
        }
        for (transition, seat) in transitions.iter().zip(seats) {
            let is_drawn = is_drawn(transition);
            plan.add(transition, is_drawn, seat, &mut watchers, &mut switches);
        }
        plan.wire(effects, watchers, switches);
        plan
    }

    /// The index in [`Plan::timed`] of a member of a cohort.
    #[inline]
    pub(super) fn slot(&self, transition: usize) -> usize {
        self.entries[transition].timer.expect("members keep timers")
    }

    /// Takes the watchers and the switches of each place.
    fn wire(
        &mut self,
        effects: &Effects,
        watchers: Vec<Vec<Watcher>>,
        mut switches: Vec<Vec<Switch>>,
    ) {
        self.all_switches = switches.concat();
        for (mut watchers, switches) in watchers.into_iter().zip(&mut switches) {
            if switches.len() > MAX_COPIED {
                watchers.extend(switches.drain(..).map(Watcher::Switch));
            }
            self.watchers.push(watchers);
        }
        for (index, entry) in self.entries.iter().enumerate() {
            let flipped = effects.changes(index).flat_map(|place| &switches[place]);
            self.switches.push(flipped.copied());
            let is_unwatched = effects.changes(index).all(|p| self.watchers[p].is_empty());
            (self.is_simple).push(is_unwatched && self.polled.is_empty() && entry.timer.is_none());
        }
    }

    fn add(
        &mut self,
        transition: &Transition,
        is_drawn: bool,
        cohort: Option<(u32, u32)>,
        watchers: &mut [Vec<Watcher>],
        switches: &mut [Vec<Switch>],
    ) {
        let index = self.entries.len();
        let shared = match cohort {
            Some((cohort, _)) => std::slice::from_ref(&self.rosters[cohort as usize].need),
            None => self.layout.gated.get(index).map_or(&[][..], |needs| needs),
        };
        let needs = transition.needs.iter().copied();
        self.needs.push(needs.filter(|need| !shared.contains(need)));
        let needs = &self.needs[index];
        let reads = transition.guard.as_ref().map(|guard| &guard.reads);
        let enlist = |list: &mut Vec<usize>, belongs: bool| {
            list.extend(belongs.then_some(index));
            belongs.then(|| list.len() - 1)
        };
        let has_timer = cohort.is_some() || !is_drawn && !transition.is_immediate();
        let entry = Entry {
            cohort,
            is_plain: is_plain(transition),
            timer: enlist(&mut self.timed, has_timer),
            alarm: enlist(
                &mut self.alarmed,
                reads.is_some_and(|reads| !reads.deadlines.is_empty()),
            ),
        };

        let is_member = is_drawn && entry.is_plain && self.layout.leaves[index].is_none();
        if reads.is_some_and(|reads| reads.is_volatile) || transition.reads_densities() {
            self.polled.push(index);
        } else if is_member && needs.len() <= Switch::MOST {
            for (bit, need) in needs.iter().enumerate() {
                switches[need.place].push(Switch::member(index, bit, need));
            }
        } else {
            let mut places: Vec<_> = needs.iter().map(|need| need.place).collect();
            places.extend(reads.iter().flat_map(|reads| &reads.places));
            places.sort_unstable();
            places.dedup();
            for place in places {
                watchers[place].push(Watcher::Transition(narrow(index)));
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

/// Whether it needs no timer on the continuous clock.
fn is_drawn(transition: &Transition) -> bool {
    transition.is_immediate() || rate(transition).is_some()
}

fn unrivalled(transitions: &[Transition], places: &[Place<u64>]) -> Vec<bool> {
    let mut takers = vec![0_usize; places.len()];
    for arc in transitions.iter().flat_map(|t| &t.symbolic().inputs) {
        takers[arc.place] += 1;
    }
    let is_unrivalled = |transition: &Transition| {
        let arcs = transition.symbolic();
        let shared = arcs.inputs.iter().filter(|arc| takers[arc.place] > 1);
        shared.count() <= 1 && (arcs.outputs.iter()).all(|a| places[a.place].capacity().is_none())
    };
    transitions.iter().map(is_unrivalled).collect()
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
