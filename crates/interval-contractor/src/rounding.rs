//! Directed rounding without touching the CPU's rounding mode.

/// The greatest float that is not above a + b.
pub(crate) fn add_down(a: f64, b: f64) -> f64 {
    let sum = a + b;
    // Dekker's fast two-sum: with the larger operand first, the error of the sum is exact.
    let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
    if sum - large > small {
        sum.next_down()
    } else {
        sum
    }
}

/// The least float that is not below a + b.
pub(crate) fn add_up(a: f64, b: f64) -> f64 {
    // Subtracting from zero, unlike negating, never gives −0.
    0.0 - add_down(-a, -b)
}
