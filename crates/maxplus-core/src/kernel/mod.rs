//! The dense product of floats on the vector path, chosen at run time.
//!
//! ⊕ is idempotent, so a tile at an edge may overlap its neighbour or repeat a row. No size needs
//! padding or a scalar remainder.

mod dots;
mod in_place;
mod lanes;
mod packed;
mod tile;

use std::cell::Cell;

use fearless_simd::{Level, SimdFloatElement, dispatch, f32x4, f32x8, f64x2, f64x4, prelude::*};

use self::in_place::STREAMS;
use self::lanes::Lanes;
use self::tile::TILE_ROWS;
use crate::product::Shape;
use crate::{Direction, Tropical, Weight};

/// The bytes that stay in the cache while the rows of `a` pass over them.
const CACHED: usize = 1 << 20;

/// The most entries of a matrix that is applied to a vector faster without vector instructions.
const TINY: usize = 25;

/// A weight that has vectors.
pub(crate) trait Float: Weight + SimdFloatElement {
    /// The one of 32 bytes, for a product that is too narrow for 64.
    type Middle<S: Simd>: SimdFloat<S, Element = Self>;
    /// The narrowest of them.
    type Narrow<S: Simd>: SimdFloat<S, Element = Self>;
}

impl Float for f64 {
    type Middle<S: Simd> = f64x4<S>;
    type Narrow<S: Simd> = f64x2<S>;
}

impl Float for f32 {
    type Middle<S: Simd> = f32x8<S>;
    type Narrow<S: Simd> = f32x4<S>;
}

/// `c ← a ⊗ b` or `c ← c ⊕ a ⊗ b`. Returns true only if all of `c` is finite, so that nothing can
/// have overflowed.
#[inline]
pub(crate) fn multiply<F: Float, D: Direction>(
    c: &mut [Tropical<F, D>],
    a: &[Tropical<F, D>],
    b: &[Tropical<F, D>],
    shape: Shape,
) -> bool {
    if shape.columns == 1 && a.len() <= TINY {
        return dots::tiny(c, a, b, shape.keep);
    }
    let c = Cell::from_mut(c).as_slice_of_cells();
    // Each route has its own function, so that a tiny product does not pay for a large frame.
    let level = Level::new();
    let lanes = dispatch!(level, simd => lanes::<_, F>(simd));
    if shape.columns >= lanes {
        // ε ⊗ ⊤ needs an infinity in each factor, so the larger is read only if the smaller has one.
        let (small, large) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let may_absorb =
            || dispatch!(level, simd => wide::<_, F, true>(simd).may_absorb(small, large));
        if shape.inner < lanes || !is_worth_packing(size_of_val(b), shape.rows) {
            if shape.rows <= TILE_ROWS || size_of_val(b) <= CACHED || may_absorb() {
                dispatch!(level, simd => wide::<_, F, true>(simd).in_place(c, a, b, shape))
            } else {
                dispatch!(level, simd => wide::<_, F, false>(simd).in_place(c, a, b, shape))
            }
        } else if may_absorb() {
            dispatch!(level, simd => wide::<_, F, true>(simd).packed(c, a, b, shape))
        } else {
            dispatch!(level, simd => wide::<_, F, false>(simd).packed(c, a, b, shape))
        }
    } else if shape.columns * size_of::<F>() >= 32 && shape.inner <= STREAMS {
        dispatch!(level, simd => Lanes::<_, F::Middle<_>, true>::new(simd).in_place(c, a, b, shape))
    } else if shape.columns * size_of::<F>() >= 16 && shape.inner <= STREAMS {
        dispatch!(level, simd => Lanes::<_, F::Narrow<_>, true>::new(simd).in_place(c, a, b, shape))
    } else {
        dispatch!(level, simd => wide::<_, F, true>(simd).by_dots(c, a, b, shape))
    }
}

/// Whether enough rows of `a` read a `b` of this size to repay copying it.
#[inline]
fn is_worth_packing(bytes: usize, rows: usize) -> bool {
    match bytes {
        ..=0x400 => false,
        0x401..=CACHED => rows > 8,
        _ => rows > 24,
    }
}

#[inline(always)]
fn lanes<S: Simd, F: Float>(_: S) -> usize {
    F::Native::<S>::LEN
}

#[inline(always)]
fn wide<S: Simd, F: Float, const TOP: bool>(simd: S) -> Lanes<S, F::Native<S>, TOP> {
    Lanes::new(simd)
}
