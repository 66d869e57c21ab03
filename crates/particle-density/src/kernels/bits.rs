//! Random bits in bulk.

use fearless_simd::{prelude::*, u64x8};
use rand::Rng;

use super::lanes::{Lanes, WIDTH, starts, store, vectorised};

/// Shorter slices take their bits straight from the caller's generator, as seeding would cost more.
const BULK: usize = 128;

/// Overwrites `values` with floats whose 64 bits are random.
///
/// A scalar generator would take half the time of a normal draw. So it only seeds one xoshiro256++
/// (Blackman and Vigna) per lane, afresh on each call, and those run side by side.
pub(crate) fn fill_bits(values: &mut [f64], rng: &mut impl Rng) {
    if values.len() < BULK {
        values.fill_with(|| f64::from_bits(rng.next_u64()));
    } else {
        let mut state = [[0; WIDTH]; 4];
        state.as_flattened_mut().fill_with(|| rng.next_u64());
        xoshiro(values, &state);
    }
}

pub(super) fn xoshiro(values: &mut [f64], state: &[[u64; WIDTH]; 4]) {
    vectorised!(simd, [values] => {
        let mut a = u64x8::load_array_ref(simd, &state[0]);
        let mut b = u64x8::load_array_ref(simd, &state[1]);
        let mut c = u64x8::load_array_ref(simd, &state[2]);
        let mut d = u64x8::load_array_ref(simd, &state[3]);
        for at in starts(values.len()) {
            store(Lanes::from_bits(rotate_left(a + d, 23) + a), values, at);
            let shifted = b << 17;
            c ^= a;
            d ^= b;
            b ^= c;
            a ^= d;
            c ^= shifted;
            d = rotate_left(d, 45);
        }
    });
}

#[inline(always)]
fn rotate_left<S: Simd>(bits: u64x8<S>, by: u32) -> u64x8<S> {
    (bits << by) | (bits >> (64 - by))
}
