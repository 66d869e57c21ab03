//! Whether a transition is enabled (Chiachío et al., Definition 7), on either clock.

use rand::Rng;

use super::agenda::Agenda;
use crate::net::Need;
use crate::{Error, Fault, Marking, Net, Part, Tick};

/// A transition with more arcs than this is spared from having them all gone through again.
pub(super) const WIDE: usize = 16;

/// Judges transitions, and keeps an alarm for each whose guard may turn as time passes.
#[derive(Clone, Debug)]
pub(super) struct Enabling {
    alarms: Agenda,
    /// For each wide transition, the need that was last found unmet.
    lacking: Vec<usize>,
    /// What each transition's guard read when it was last judged. Empty unless that is to be kept.
    pub(super) figures: Vec<Vec<(String, f64)>>,
}

impl Enabling {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            alarms: Agenda::new(net.plan.alarmed.len()),
            lacking: Vec::new(),
            figures: Vec::new(),
        }
    }

    /// The time of the first alarm, or infinity.
    #[inline]
    pub(super) fn alarm(&self) -> f64 {
        self.alarms.first().0
    }

    /// Takes a transition whose alarm is at or before `time`.
    pub(super) fn ring(&mut self, net: &Net, time: f64) -> Option<usize> {
        let (alarm, slot) = self.alarms.first();
        (alarm <= time).then(|| {
            self.alarms.set(slot, f64::INFINITY, 0);
            net.plan.alarmed[slot]
        })
    }

    /// Whether the transition with this index is enabled at `tick`, but for the needs that the
    /// lottery's gates or its cohort see to.
    #[inline]
    pub(super) fn judge(
        &mut self,
        index: usize,
        marking: &Marking<'_>,
        tick: Tick,
        rng: &mut impl Rng,
    ) -> Result<bool, Error> {
        let plan = &marking.net().plan;
        let has_tokens = match &plan.needs[index] {
            needs if needs.len() > WIDE => self.meets_many(index, needs, &marking.tokens),
            needs => needs.iter().all(|need| need.is_met(&marking.tokens)),
        };
        if plan.entries[index].is_plain {
            return Ok(has_tokens);
        }
        self.set_alarm(index, has_tokens, marking, tick, rng)?;
        Ok(has_tokens && permits(index, marking, tick, self.figures.get_mut(index), rng)?)
    }

    /// Goes on from the need that was unmet last time, so that a join of n branches costs O(n) in
    /// all, in whatever order they end.
    #[inline(never)]
    fn meets_many(&mut self, index: usize, needs: &[Need], tokens: &[u64]) -> bool {
        self.lacking.resize(self.lacking.len().max(index + 1), 0);
        let last = self.lacking[index];
        let mut round = (last..needs.len()).chain(0..last);
        let lacking = round.find(|&need| !needs[need].is_met(tokens));
        self.lacking[index] = lacking.unwrap_or(last);
        lacking.is_none()
    }

    fn set_alarm(
        &mut self,
        index: usize,
        has_tokens: bool,
        marking: &Marking<'_>,
        tick: Tick,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let net = marking.net();
        if let Some(slot) = net.plan.entries[index].alarm {
            let guard = net.transitions()[index].guard.as_ref();
            let turn = guard
                .filter(|_| has_tokens)
                .map_or(Ok(f64::INFINITY), |g| g.next_turn(marking, tick, rng))
                .map_err(|fault| fault.in_step(tick.k, net.transition_site(index, Part::Guard)))?;
            self.alarms.set(slot, turn, 0);
        }
        Ok(())
    }
}

/// Whether the guard and the density of the transition with this index let it fire.
pub(super) fn permits(
    index: usize,
    marking: &Marking<'_>,
    tick: Tick,
    mut figures: Option<&mut Vec<(String, f64)>>,
    rng: &mut impl Rng,
) -> Result<bool, Error> {
    let (net, transition) = (marking.net(), &marking.net().transitions()[index]);
    let at = |part, fault: Fault| fault.in_step(tick.k, net.transition_site(index, part));
    if transition.sensor().is_some() {
        let mut inputs = transition.numerical().inputs.iter();
        if marking.readings_for(index).next().is_none()
            || inputs.any(|arc| marking.densities[arc.place].is_empty())
        {
            return Ok(false);
        }
    }
    if let Some(figures) = &mut figures {
        figures.clear();
    }
    if let Some(guard) = &transition.guard
        && !guard
            .holds(marking, tick, figures, rng)
            .map_err(|fault| at(Part::Guard, fault))?
    {
        return Ok(false);
    }
    if let Some(density) = transition.density() {
        for arc in &transition.numerical().inputs {
            let overlaps = marking.densities[arc.place].overlaps(density, rng);
            if !overlaps.map_err(|error| at(Part::Density, error.into()))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
