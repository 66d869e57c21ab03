//! A generator for callers who bring none.

use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;

/// A fast generator whose numbers depend on `seed` alone.
///
/// Whatever draws random numbers takes any [`rand::Rng`], so this is only a convenience.
pub fn rng(seed: u64) -> Pcg64Dxsm {
    Pcg64Dxsm::seed_from_u64(seed)
}
