//! The IEEE 1788 test vectors of the ITF1788 project, for bare intervals.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use interval_contractor::Interval;

const FILES: [&str; 6] = [
    "abs_rev.itl",
    "libieeep1788_elem.itl",
    "libieeep1788_mul_rev.itl",
    "libieeep1788_num.itl",
    "libieeep1788_rev.itl",
    "libieeep1788_set.itl",
];

/// The operations in those files that the crate does not have. Any other must hold.
const NOT_OFFERED: &str = "pos fma pow exp2 exp10 log2 log10 sin cos tan asin acos atan atan2 \
    sinh cosh tanh asinh acosh atanh sign ceil floor trunc roundTiesToEven roundTiesToAway \
    rad midRad mag mig sinRev sinRevBin cosRev cosRevBin tanRev tanRevBin coshRev coshRevBin";

#[derive(Clone, Copy, Debug)]
enum Value {
    Set(Interval),
    Number(f64),
}

pub(super) fn check(dir: &Path) -> Result<()> {
    // By operation, the number of vectors and the worst error.
    let mut tally = BTreeMap::<String, (usize, u64)>::new();
    for file in FILES {
        let path = dir.join(file);
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let mut is_bare = false;
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            let name = line.split(' ').next().unwrap_or(line);
            if name == "testcase" {
                is_bare = !line.contains("_dec_");
            } else if is_bare
                && line.contains('=')
                && !NOT_OFFERED.split(' ').any(|other| other == name)
            {
                let error =
                    vector(line).with_context(|| format!("{}:{number}: {line}", path.display()))?;
                let (count, worst) = tally.entry(name.into()).or_default();
                (*count, *worst) = (*count + 1, error.max(*worst));
            }
        }
    }
    ensure!(!tally.is_empty(), "{} holds no vector", dir.display());
    let total: usize = tally.values().map(|(count, _)| count).sum();
    println!("IEEE 1788: {total} vectors hold");
    for (name, (count, worst)) in tally {
        println!("  {name:<13} {count:>4} vectors, at worst {worst} ulps");
    }
    Ok(())
}

/// Checks one line, and returns how many floats too wide the result is.
fn vector(line: &str) -> Result<u64> {
    use Value::{Number, Set};

    let (call, results) = line
        .trim_end_matches(';')
        .split_once('=')
        .context("no result")?;
    let (name, arguments) = call.split_once(' ').context("no argument")?;
    let (arguments, results) = (values(arguments)?, values(results)?);
    match (name, &arguments[..], &results[..]) {
        (_, &[Set(x)], &[Number(expected)]) => {
            let found = match name {
                "inf" => x.lower(),
                "sup" => x.upper(),
                "mid" => x.midpoint().unwrap_or(f64::NAN),
                // The crate gives the empty set the width 0, where the standard has NaN.
                "wid" if x.is_empty() && x.width() == 0.0 => f64::NAN,
                "wid" => x.width(),
                _ => bail!("unknown operation"),
            };
            ensure!(
                found == expected || found.is_nan() && expected.is_nan(),
                "got {found}"
            );
            Ok(0)
        }
        ("mulRevToPair", &[Set(factor), Set(product)], &[Set(first), Set(second)]) => {
            let within = |x: Interval| x.mul_rev(factor, product);
            if second.is_empty() {
                return excess(within(Interval::ENTIRE), first, 0);
            }
            let negative = Interval::new(f64::NEG_INFINITY, 0.0)?;
            excess(within(negative), first, 0)?;
            excess(within(-negative), second, 0)
        }
        (_, _, &[Set(expected)]) => {
            let (found, allowed) = apply(name, &arguments)?;
            excess(found, expected, allowed)
        }
        _ => bail!("unknown operation"),
    }
}

/// The crate's result, and the error that its documentation allows.
fn apply(name: &str, arguments: &[Value]) -> Result<(Interval, u64)> {
    use Value::{Number, Set};

    let entire = Interval::ENTIRE;
    let power = |n: f64| n.to_string().parse::<i32>();
    let tightest = match (name, arguments) {
        ("exp", &[Set(x)]) => return Ok((x.exp(), 3)),
        ("log", &[Set(x)]) => return Ok((x.ln(), 3)),
        ("pown", &[Set(x), Number(n)]) => {
            return Ok((x.powi(power(n)?), 4 * u64::from(power(n)?.unsigned_abs())));
        }
        ("pownRev", &[Set(z), Number(n)]) => return Ok((entire.powi_rev(power(n)?, z), 8)),
        ("pownRevBin", &[Set(z), Set(x), Number(n)]) => return Ok((x.powi_rev(power(n)?, z), 8)),
        ("neg", &[Set(x)]) => -x,
        ("recip", &[Set(x)]) => x.recip(),
        ("sqr", &[Set(x)]) => x.sqr(),
        ("sqrt", &[Set(x)]) => x.sqrt(),
        ("abs", &[Set(x)]) => x.abs(),
        ("add", &[Set(x), Set(y)]) => x + y,
        ("sub", &[Set(x), Set(y)]) => x - y,
        ("mul", &[Set(x), Set(y)]) => x * y,
        ("div", &[Set(x), Set(y)]) => x / y,
        ("min", &[Set(x), Set(y)]) => x.min(y),
        ("max", &[Set(x), Set(y)]) => x.max(y),
        ("intersection", &[Set(x), Set(y)]) => x.intersection(y),
        ("convexHull", &[Set(x), Set(y)]) => x.hull(y),
        ("sqrRev", &[Set(z)]) => entire.sqr_rev(z),
        ("sqrRevBin", &[Set(z), Set(x)]) => x.sqr_rev(z),
        ("absRev", &[Set(z)]) => entire.abs_rev(z),
        ("absRevBin", &[Set(z), Set(x)]) => x.abs_rev(z),
        ("mulRev", &[Set(y), Set(z)]) => entire.mul_rev(y, z),
        ("mulRevTen", &[Set(y), Set(z), Set(x)]) => x.mul_rev(y, z),
        _ => bail!("unknown operation"),
    };
    Ok((tightest, 0))
}

fn excess(found: Interval, expected: Interval, allowed: u64) -> Result<u64> {
    let rank = |x: f64| x.abs().to_bits().cast_signed() * if x < 0.0 { -1 } else { 1 };
    let apart = |bound: fn(Interval) -> f64| rank(bound(found)).abs_diff(rank(bound(expected)));
    let error = apart(Interval::lower).max(apart(Interval::upper));
    ensure!(
        expected.is_subset(found),
        "{found:?} does not hold {expected:?}"
    );
    ensure!(
        error <= allowed,
        "{found:?} is {error} ulps wider than {expected:?}"
    );
    Ok(error)
}

fn values(mut text: &str) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    while let Some(first) = text.split_whitespace().next() {
        text = text.trim_start();
        if let Some(rest) = text.strip_prefix('[') {
            let (inside, rest) = rest.split_once(']').context("no closing bracket")?;
            values.push(Value::Set(match inside.split_once(',') {
                Some((lower, upper)) => Interval::new(number(lower)?, number(upper)?)?,
                None if inside == "empty" => Interval::EMPTY,
                None if inside == "entire" => Interval::ENTIRE,
                None => Interval::point(number(inside)?)?,
            }));
            text = rest;
        } else {
            values.push(Value::Number(number(first)?));
            text = &text[first.len()..];
        }
    }
    Ok(values)
}

/// A decimal is the nearest float, as in the C++ tests that the vectors were made from. Read
/// outward, [13.1, 13.1] would be too wide to have the powers that they give.
fn number(text: &str) -> Result<f64> {
    let text = text.trim().to_lowercase();
    if text.contains('x') {
        Ok(hexf_parse::parse_hexf64(&text, false)?)
    } else {
        Ok(text.parse()?)
    }
}

#[cfg(test)]
mod tests {
    use super::vector;

    #[test]
    fn a_result_that_is_too_narrow_or_too_wide_fails() {
        assert_eq!(
            vector("add [1.0, 2.0] [0X1P-1,infinity] = [1.5,infinity];").unwrap(),
            0
        );
        assert!(vector("add [1.0,2.0] [1.0,2.0] = [2.0,0X1.0000000000001P+2];").is_err());
        assert!(vector("add [1.0,2.0] [1.0,2.0] = [2.0,0X1.FFFFFFFFFFFFFP+1];").is_err());
        assert!(vector("mid [1.0,2.0] = NaN;").is_err());
    }
}
