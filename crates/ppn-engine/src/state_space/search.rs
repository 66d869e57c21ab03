//! The breadth-first search itself. The store is its queue, since markings are numbered as they come.

use super::choice::{Choice, searched};
use super::store::Store;
use super::{Deadlock, Reach, Search, StateSpace};
use crate::{Error, Net, Part};

pub(super) fn explore(net: &Net, search: Search) -> Result<Reach, Error> {
    let transitions = net.transitions();
    let mut tokens: Vec<_> = net.symbolic_places().iter().map(|p| *p.initial()).collect();
    // Equal to `tokens` between firings.
    let mut after = tokens.clone();
    let mut bounds = tokens.clone();
    let mut store = Store::new(&tokens, search.budget);
    let mut choice = Choice::new(net, search.is_timed, &tokens);
    let mut fired = vec![false; transitions.len()];
    let (mut edges, mut deadlocks, mut nearest_deadlock) = (0, 0, None);
    let (mut changed, mut next) = (Vec::new(), Vec::new());

    let mut marking = 0;
    let is_complete = loop {
        if marking == store.len() {
            store.flush();
        }
        if marking == store.len() || store.is_full() {
            store.flush();
            break marking == store.len() && marking <= search.budget;
        }
        store.view(marking, |place, bit| {
            tokens[place] ^= bit;
            if changed.last() != Some(&place) {
                changed.push(place);
            }
        });
        for place in changed.drain(..) {
            let old = std::mem::replace(&mut after[place], tokens[place]);
            choice.update(place, old, tokens[place]);
        }
        let depth = |store: &Store| store.way_to(marking).len() as u64;
        choice.list(&tokens, &mut next).map_err(|(index, fault)| {
            fault.in_step(depth(&store), net.transition_site(index, Part::Guard))
        })?;
        if next.is_empty() {
            deadlocks += 1;
            nearest_deadlock.get_or_insert_with(|| Deadlock {
                way: store.way_to(marking),
                tokens: tokens.clone(),
            });
        }
        for &index in &next {
            net.fire_one(index, &mut after, |_, _| {})
                .map_err(|overflow| overflow.in_step(depth(&store), net, index))?;
            for place in net.effects.changes(index) {
                bounds[place] = bounds[place].max(after[place]);
                store.flip(place, after[place] ^ tokens[place]);
                after[place] = tokens[place];
            }
            edges += 1;
            fired[index] = true;
            store.insert(index);
        }
        marking += 1;
    };

    let unfired = searched(net).map(|(index, _)| index);
    let space = StateSpace {
        states: store.len() as u64,
        edges,
        deadlocks,
        nearest_deadlock,
        bounds,
        unfired: unfired.filter(|&index| !fired[index]).collect(),
        caveats: choice.caveats(net, search.is_timed, &fired),
    };
    Ok(if is_complete {
        Reach::Complete(space)
    } else {
        Reach::Partial(space)
    })
}
