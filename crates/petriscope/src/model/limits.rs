//! What a model file may hold, so that reading it takes bounded time and memory.

/// Its length.
pub(super) const MAX_BYTES: usize = 256 << 20;

/// The values of JSON, or the elements and attributes of XML.
pub(super) const MAX_VALUES: usize = 16_000_000;

/// Events, a net's places, and the entries of any list or object with no limit of its own.
pub(super) const MAX_NODES: usize = 1_000_000;

/// The places of an event graph, each counted once for every class, or the arcs of PNML.
pub(super) const MAX_ARCS: usize = 2_000_000;

/// The transitions of a net, which take the most memory.
pub(super) const MAX_TRANSITIONS: usize = 500_000;

/// The length of all the expressions of a net together.
pub(super) const MAX_EXPRESSION_BYTES: usize = 16 << 20;
