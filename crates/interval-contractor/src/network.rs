//! Contractors and the variables that they share.

use crate::contractor::Narrowing;
use crate::error::common_dimension;
use crate::{Contractor, Error, Interval};

/// The members of a combinator. A *slot* is a position in `variables`.
#[derive(Clone, Debug)]
pub(crate) struct Network<C> {
    pub(crate) members: Vec<C>,
    pub(crate) dimension: usize,
    /// The variables that some member uses, ascending.
    pub(crate) variables: Vec<usize>,
    /// By member, the slots that it uses, each once.
    pub(crate) slots: Vec<Vec<usize>>,
    /// By slot, the members that use it.
    pub(crate) users: Vec<Vec<usize>>,
    /// By slot, the side as it was before the contraction.
    pub(crate) saved: Vec<Interval>,
}

impl<C: Contractor> Network<C> {
    pub(crate) fn new(members: Vec<C>) -> Result<Self, Error> {
        let dimension = common_dimension(members.iter().map(C::dimension))?;
        let mut slots: Vec<_> = members.iter().map(|c| distinct(c.variables())).collect();
        let variables = distinct(slots.concat());
        let mut users = vec![Vec::new(); variables.len()];
        for (member, slots) in slots.iter_mut().enumerate() {
            for slot in slots {
                *slot = variables.partition_point(|j| j < slot);
                users[*slot].push(member);
            }
        }
        Ok(Self {
            members,
            dimension: dimension.ok_or(Error::NoContractor)?,
            saved: vec![Interval::ENTIRE; variables.len()],
            variables,
            slots,
            users,
        })
    }

    /// Remembers the sides, and says whether all hold a value.
    pub(crate) fn save(&mut self, bounds: &[Interval]) -> bool {
        self.saved
            .iter_mut()
            .zip(&self.variables)
            .all(|(saved, &j)| {
                *saved = bounds[j];
                !saved.is_empty()
            })
    }

    /// Runs one member. An error puts the saved sides back.
    #[inline]
    pub(crate) fn run(
        &mut self,
        member: usize,
        narrowing: Narrowing<C>,
        bounds: &mut [Interval],
    ) -> Result<bool, Error> {
        narrowing(&mut self.members[member], bounds).inspect_err(|_| {
            for (&saved, &j) in self.saved.iter().zip(&self.variables) {
                bounds[j] = saved;
            }
        })
    }

    /// The members, breadth first along the variables that they share.
    ///
    /// A variable that very many of them use, such as a common parameter, says nothing of which
    /// are neighbours. It is followed only when no other leads on, and to one user at a time.
    pub(crate) fn into_breadth_first(self) -> impl Iterator<Item = C> {
        let count = self.members.len();
        let mut order = Vec::with_capacity(count);
        let mut is_listed = vec![false; count];
        let mut is_followed = vec![false; self.variables.len()];
        let mut roots: Vec<_> = (0..count).rev().collect();
        let mut next = 0;
        while let Some(root) = roots.pop() {
            order.extend(is_first(&mut is_listed[root]).then_some(root));
            while let Some(&member) = order.get(next) {
                next += 1;
                for &slot in &self.slots[member] {
                    if !is_first(&mut is_followed[slot]) {
                        continue;
                    }
                    let users = self.users[slot].iter();
                    if users.len() > count.isqrt() {
                        roots.extend(users.rev());
                    } else {
                        order.extend(users.filter(|&&user| is_first(&mut is_listed[user])));
                    }
                }
            }
        }
        let mut members: Vec<_> = self.members.into_iter().map(Some).collect();
        order.into_iter().filter_map(move |k| members[k].take())
    }
}

/// Sets a flag, and says whether it was clear.
pub(crate) fn is_first(flag: &mut bool) -> bool {
    !std::mem::replace(flag, true)
}

fn distinct(mut indices: Vec<usize>) -> Vec<usize> {
    indices.sort_unstable();
    indices.dedup();
    indices
}
