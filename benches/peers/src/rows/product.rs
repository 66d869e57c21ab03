//! The dense product, beside tropical-gemm with its workspace reused. Both reuse their result.

use std::hint::black_box;

use anyhow::Result;
use maxplus_core::Matrix;
use tropical_gemm::{GemmWorkspace, TropicalGemm, TropicalMaxPlus};

use super::{numbers, square, uniform};
use crate::agreement::agree;
use crate::race::{Timing, race};

pub fn compare(n: usize) -> Result<Timing> {
    let [a, b] = [1, 2].map(|seed| uniform(n * n, -100.0..100.0, seed));
    let (left, right) = (square(n, &a)?, square(n, &b)?);
    let mut product = Matrix::epsilon(n, n);
    let mut ours = || black_box(&left).product_into(black_box(&right), black_box(&mut product));

    let mut c = vec![TropicalMaxPlus(f64::NEG_INFINITY); n * n];
    let mut workspace = GemmWorkspace::new();
    let mut peer = || {
        let (a, b, c) = black_box((&a, &b, &mut c));
        TropicalGemm::new(n, n, n).execute_with_workspace(a, n, b, n, c, n, &mut workspace);
    };

    let timing = race(n, &mut ours, [("tropical-gemm", &mut peer)])?;
    let theirs: Vec<_> = c.iter().map(|entry| entry.0).collect();
    agree(&numbers(&product), &theirs, 0.0)?;
    Ok(timing)
}
