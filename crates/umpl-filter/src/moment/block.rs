//! Arithmetic on rows of the covariance.

/// Rows are worked on in blocks of this many columns, so that no loop has a remainder.
const BLOCK: usize = 4;

/// Both slices are whole blocks.
#[inline]
pub(super) fn add_multiple(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target
        .as_chunks_mut::<BLOCK>()
        .0
        .iter_mut()
        .zip(source.as_chunks().0)
    {
        add_block(target, factor, source);
    }
}

#[inline]
pub(super) fn add_block<const N: usize>(target: &mut [f64; N], factor: f64, source: &[f64; N]) {
    let source = *source;
    for (target, source) in target.iter_mut().zip(&source) {
        *target += factor * source;
    }
}
