//! Which transitions form a [cohort](super::cohort), and what is known of their delays.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use particle_density::Distribution;

use super::runners::can_tie;
use crate::net::Need;
use crate::{Memory, Net, Servers, Transition};

/// Fewer delays than this are quicker to draw one by one: if their laws are alike, and if not.
const MIN_LIKE: usize = 8;
const MIN_UNLIKE: usize = 16;

/// Floors are kept for hazards from 2⁻²⁴ to 2⁴, at each value of the exponent and the next bit.
const FIRST_CELL: u64 = (1.0 / (1 << 24) as f64).to_bits() >> 51;
const CELLS: usize = 56;

/// The share of a floor that is given up, so that no delay that nearly ties is left undrawn.
const MARGIN: f64 = 1e-6;

/// The members of a cohort.
#[derive(Clone, Debug)]
pub(super) struct Roster {
    /// What they all need.
    pub(super) need: Need,
    /// Whether each takes all the tokens that it needs of that place.
    pub(super) takes: bool,
    /// Their indices among the transitions.
    pub(super) members: Vec<usize>,
    /// The delay that they all have, if it is one constant.
    pub(super) constant: Option<f64>,
    /// If their laws differ, the shortest delay of any at each cell of hazard, once it is asked for.
    floors: Vec<OnceLock<f64>>,
}

impl Roster {
    /// Sorts `timed` transitions that tokens alone enable into cohorts.
    pub(super) fn gather(
        transitions: &[Transition],
        timed: impl Iterator<Item = usize>,
    ) -> Vec<Self> {
        let fit: Vec<_> = (timed.map(|index| (index, &transitions[index])))
            .filter(|(_, t)| t.servers() == Servers::Finite(1) && t.memory() == Memory::Enabling)
            .collect();
        let mut sharers = HashMap::<Need, usize>::new();
        for need in fit.iter().flat_map(|(_, transition)| &transition.needs) {
            *sharers.entry(*need).or_default() += 1;
        }
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (index, transition) in fit {
            let shared = transition.needs.iter().max_by_key(|need| sharers[need]);
            if let Some(&need) = shared.filter(|need| sharers[need] >= MIN_LIKE) {
                let mut inputs = transition.symbolic().inputs.iter();
                let takes = inputs.any(|arc| (arc.place, arc.weight) == (need.place, need.least));
                let key = (need, takes, transition.priority());
                groups.entry(key).or_default().push(index);
            }
        }
        let mut rosters = Vec::new();
        for ((need, takes, _), group) in groups {
            let (like, unlike) = split(transitions, group);
            let like = like.into_iter().map(|members| (members, 0));
            let all = like.chain(unlike.into_iter().map(|members| (members, CELLS)));
            rosters.extend(all.map(|(members, cells)| Self {
                need,
                takes,
                constant: constant(&transitions[members[0]]),
                members,
                floors: vec![OnceLock::new(); cells],
            }));
        }
        rosters
    }

    /// The fewest delays that are worth drawing in order.
    pub(super) fn min_size(&self) -> usize {
        if self.floors.is_empty() {
            MIN_LIKE
        } else {
            MIN_UNLIKE
        }
    }

    /// If the laws differ, a time before which no delay ends whose hazard is over `hazard`.
    pub(super) fn floor(&self, hazard: f64, net: &Net) -> Option<f64> {
        let last = self.floors.len().checked_sub(1)?;
        let Some(cell) = (hazard.to_bits() >> 51).checked_sub(FIRST_CELL) else {
            return Some(f64::NEG_INFINITY);
        };
        let cell = usize::try_from(cell).map_or(last, |cell| cell.min(last));
        Some(*self.floors[cell].get_or_init(|| {
            let hazard = f64::from_bits((FIRST_CELL + cell as u64) << 51);
            let delays = (self.members.iter()).map(|&i| delay_at(&net.transitions()[i], hazard));
            match delays.fold(f64::INFINITY, f64::min) {
                0.0 => f64::NEG_INFINITY,
                shortest => shortest * (1.0 - MARGIN),
            }
        }))
    }
}

/// The delay of `transition` that ends at this cumulative `hazard`.
pub(super) fn delay_at(transition: &Transition, hazard: f64) -> f64 {
    let quantile = |law: &Distribution| law.quantile(-(-hazard).exp_m1()).max(0.0);
    transition.delay().map_or(0.0, quantile)
}

fn constant(transition: &Transition) -> Option<f64> {
    match transition.delay() {
        Some(Distribution::Constant(delay)) => Some(delay.value()),
        _ => transition.is_immediate().then_some(0.0),
    }
}

/// The sets within `group` that share a law, and then those of the rest whose means are within a
/// factor of 4. A floor is of no use for constants, since it does not rise.
fn split(transitions: &[Transition], group: Vec<usize>) -> (Vec<Vec<usize>>, Vec<Vec<usize>>) {
    let (mut like, mut rest) = (BTreeMap::<_, Vec<usize>>::new(), Vec::new());
    for index in group {
        let transition = &transitions[index];
        let figures = match (constant(transition), transition.delay()) {
            (Some(delay), _) => [delay, 0.0, transition.weight()],
            (None, Some(law)) if !can_tie(law) => [law.mean(), law.variance(), 0.0],
            _ => {
                rest.push(index);
                continue;
            }
        };
        let set = like.entry(figures.map(f64::to_bits)).or_default();
        let differs = |&first: &usize| transitions[first].delay() != transition.delay();
        if constant(transition).is_none() && set.first().is_some_and(differs) {
            rest.push(index);
        } else {
            set.push(index);
        }
    }
    let (like, few): (Vec<_>, Vec<_>) = like.into_values().partition(|set| set.len() >= MIN_LIKE);
    let mut unlike = BTreeMap::<_, Vec<usize>>::new();
    for index in rest.into_iter().chain(few.into_iter().flatten()) {
        let transition = &transitions[index];
        if let (None, Some(law)) = (constant(transition), transition.delay()) {
            let scale = law.mean().to_bits() >> 53;
            unlike.entry(scale).or_default().push(index);
        }
    }
    let unlike = unlike.into_values().filter(|set| set.len() >= MIN_UNLIKE);
    (like, unlike.collect())
}
