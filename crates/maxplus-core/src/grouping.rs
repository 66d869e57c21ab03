//! A stable counting sort, which lays out the arcs of a graph by node.

/// Where the values of each key below `keys` start, and the values.
pub(crate) fn grouped<T: Copy + Default>(
    keys: usize,
    pairs: impl Iterator<Item = (u32, T)> + Clone,
) -> (Vec<usize>, Vec<T>) {
    let blank = |count| vec![T::default(); count];
    grouped_into(keys, pairs, blank, |values, slot, value| {
        values[slot] = value;
    })
}

/// The same for any storage, which `blank` makes for a count and `put` fills slot by slot.
pub(crate) fn grouped_into<T, Storage>(
    keys: usize,
    pairs: impl Iterator<Item = (u32, T)> + Clone,
    blank: impl FnOnce(usize) -> Storage,
    put: impl Fn(&mut Storage, usize, T),
) -> (Vec<usize>, Storage) {
    // Kept one place to the right, each start moves up to the next as its group fills.
    let mut starts = vec![0; keys + 2];
    pairs
        .clone()
        .for_each(|(key, _)| starts[key as usize + 2] += 1);
    for key in 2..starts.len() {
        starts[key] += starts[key - 1];
    }
    let mut storage = blank(starts[keys + 1]);
    pairs.for_each(|(key, value)| {
        let next = &mut starts[key as usize + 1];
        put(&mut storage, *next, value);
        *next += 1;
    });
    starts.pop();
    (starts, storage)
}
