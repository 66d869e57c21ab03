//! The limits on input, which are checked before anything is allocated.

use crate::Error;

/// The most values (particles × variables) that a set may hold.
pub const MAX_VALUES: usize = 100_000_000;

/// The most variables of a state or a region. Their covariance then holds [`MAX_VALUES`] values.
pub const MAX_DIMENSION: usize = MAX_VALUES.isqrt();

/// The most parts of a mixture, counting those of the mixtures within it, and the most terms of a
/// disjunction.
pub const MAX_PARTS: usize = 1_000_000;

/// All the `items`, unless they pass `limit`. An endless iterator is refused too.
pub(crate) fn at_most<T>(
    subject: &'static str,
    (limit, name): (usize, &str),
    items: impl IntoIterator<Item = T>,
) -> Result<Vec<T>, Error> {
    let items: Vec<_> = items.into_iter().take(limit + 1).collect();
    if items.len() > limit {
        let cause = format!("there are more than {limit} {name}; give fewer");
        return Err(Error::invalid(subject, cause));
    }
    Ok(items)
}

pub(crate) fn check_dimension(subject: &'static str, dimension: usize) -> Result<(), Error> {
    if (1..=MAX_DIMENSION).contains(&dimension) {
        return Ok(());
    }
    let cause = format!("the number of variables ({dimension}) is not from 1 to {MAX_DIMENSION}");
    Err(Error::invalid(subject, cause))
}

pub(crate) fn check_count(count: usize, dimension: usize) -> Result<(), Error> {
    check_dimension("particles", dimension)?;
    let limit = MAX_VALUES / dimension;
    match count {
        0 => Err(Error::invalid("particles", "there must be at least one")),
        found if found > limit => Err(Error::TooManyParticles { found, limit }),
        _ => Ok(()),
    }
}
