//! Moving between slices of any length and whole vectors.

use std::hint::cold_path;

use fearless_simd::{f64x8, prelude::*};

/// Two or more registers on most processors, which hides the latency of a polynomial.
pub(crate) type Lanes<S> = f64x8<S>;
pub(super) const WIDTH: usize = 8;
/// 2⁵². Floats from here to 2⁵³ are the integers, and hold them in their low bits.
pub(super) const INTEGERS: f64 = 4_503_599_627_370_496.0;

/// Runs `$body` compiled for this processor, with `$simd` bound to the proof of its features.
///
/// Variables listed in brackets are moved into registers. Any other is captured by reference, and
/// so read again after every store.
macro_rules! vectorised {
    ($simd:ident, [$($local:ident),+] => $body:expr) => {
        $crate::kernels::lanes::vectorised!($simd => {
            let ($($local,)+) = ($($local,)+);
            $body
        })
    };
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
    };
}
pub(super) use vectorised;

/// The values from index `at` on, with `padding` past the end.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &[f64], at: usize, padding: f64) -> Lanes<S> {
    let rest = &values[at..];
    if let Some(whole) = rest.first_chunk() {
        return Lanes::load_array_ref(simd, whole);
    }
    // A call here, even to copy a slice, would cost the whole loop its registers.
    cold_path();
    let mut whole = [padding; WIDTH];
    for (lane, slot) in whole.iter_mut().enumerate() {
        *slot = *rest.get(lane).unwrap_or(&padding);
    }
    Lanes::load_array(simd, whole)
}

/// Writes as many lanes as fit from index `at` on.
#[inline(always)]
pub(super) fn store<S: Simd>(lanes: Lanes<S>, values: &mut [f64], at: usize) {
    let rest = &mut values[at..];
    if let Some(whole) = rest.first_chunk_mut() {
        return lanes.store_array(whole);
    }
    cold_path();
    for (lane, value) in lanes.to_array().into_iter().enumerate() {
        *rest.get_mut(lane).unwrap_or(&mut 0.0) = value;
    }
}

/// The index at which each vector of a slice starts.
#[inline(always)]
pub(super) fn starts(len: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..len.div_ceil(WIDTH)).map(|i| i * WIDTH)
}

/// Σ cᵢ xⁱ, for an even number of coefficients.
#[inline(always)]
pub(super) fn polynomial<S: Simd, const N: usize>(x: Lanes<S>, c: [f64; N]) -> Lanes<S> {
    // The even and odd terms make two independent chains, each half as long as Horner's.
    let square = x * x;
    let (mut even, mut odd) = (
        Lanes::splat(x.simd, c[N - 2]),
        Lanes::splat(x.simd, c[N - 1]),
    );
    for i in (0..N / 2 - 1).rev() {
        even = even.mul_add(square, c[2 * i]);
        odd = odd.mul_add(square, c[2 * i + 1]);
    }
    odd.mul_add(x, even)
}

/// signⁱ / (first + i · stride)! for i = 0, 1, …: the Taylor coefficients of exp, sin and cos.
pub(super) const fn taylor<const N: usize>(first: usize, stride: usize, sign: f64) -> [f64; N] {
    let mut coefficients = [0.0; N];
    let (mut i, mut order, mut factorial) = (0, 0, 1.0);
    while i < N {
        while order < first + i * stride {
            order += 1;
            factorial *= order as f64;
        }
        coefficients[i] = 1.0 / factorial;
        factorial *= sign;
        i += 1;
    }
    coefficients
}
