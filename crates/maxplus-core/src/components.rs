//! Strongly connected components, without recursion.

use crate::grouping::grouped;

/// The strongly connected components of a graph, numbered so that no arc leads to an earlier one.
#[derive(Clone, Debug)]
pub(crate) struct Components {
    /// The component of each node.
    pub(crate) of: Vec<u32>,
    /// When the search left each node. This falls along every arc but those that close a circuit.
    pub(crate) finish: Vec<u32>,
    starts: Vec<usize>,
    members: Vec<u32>,
}

impl Components {
    /// The components of the graph whose node `v` has arcs to `targets[starts[v]..starts[v + 1]]`
    /// (Tarjan, *Depth-first search and linear graph algorithms*).
    ///
    /// There must be fewer than `u32::MAX` nodes. Costs O(nodes + arcs).
    pub(crate) fn new(starts: &[usize], targets: &[u32]) -> Self {
        const UNSEEN: u32 = 0;
        const CLOSED: u32 = u32::MAX;
        let nodes = starts.len().saturating_sub(1);
        let arcs_of = |node: u32| targets[starts[node as usize]..starts[node as usize + 1]].iter();
        let mut low = vec![UNSEEN; nodes];
        let mut of = vec![0; nodes];
        let (mut finish, mut finished) = (vec![0; nodes], 0);
        let (mut path, mut open) = (Vec::new(), Vec::new());
        let (mut seen, mut count) = (0, 0);
        for root in (0..).take(nodes) {
            let mut entered = (low[root as usize] == UNSEEN).then_some(root);
            loop {
                if let Some(node) = entered {
                    seen += 1;
                    low[node as usize] = seen;
                    path.push((node, seen, arcs_of(node)));
                    open.push(node);
                }
                let Some((node, index, arcs)) = path.last_mut() else {
                    break;
                };
                let (node, index) = (*node, *index);
                let mut least = low[node as usize];
                entered = arcs.copied().find(|&target| {
                    let reached = low[target as usize];
                    least = least.min(if reached == UNSEEN { CLOSED } else { reached });
                    reached == UNSEEN
                });
                low[node as usize] = least;
                if entered.is_some() {
                    continue;
                }
                path.pop();
                (finish[node as usize], finished) = (finished, finished + 1);
                if least == index {
                    while let Some(member) = open.pop() {
                        (low[member as usize], of[member as usize]) = (CLOSED, count);
                        if member == node {
                            break;
                        }
                    }
                    count += 1;
                } else if let Some(&(parent, ..)) = path.last() {
                    low[parent as usize] = low[parent as usize].min(least);
                }
            }
        }
        // The search closes a component after all that it leads to.
        for component in &mut of {
            *component = count - 1 - *component;
        }
        let (starts, members) = grouped(count as usize, of.iter().copied().zip(0..));
        Self {
            of,
            finish,
            starts,
            members,
        }
    }

    /// The components of the graph on `nodes` nodes with the given arcs, each (from, to).
    pub(crate) fn from_arcs(nodes: usize, arcs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let (starts, targets) = grouped(nodes, arcs);
        Self::new(&starts, &targets)
    }

    /// The nodes of each component in ascending order, with the components in topological order.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + DoubleEndedIterator {
        self.starts
            .windows(2)
            .map(|ends| &self.members[ends[0]..ends[1]])
    }
}
