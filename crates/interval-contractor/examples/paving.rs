//! Draws where a robot can be, given its ranges to three beacons of which one may be false.
//!
//! `cargo run -p interval-contractor --example paving > paving.svg`

use interval_contractor::{Error, Interval, pave, relaxed, variables};

/// The place of each beacon, and the range that was read.
const BEACONS: [(f64, f64, f64); 3] = [(-3.0, -2.0, 4.5), (3.0, -2.0, 4.5), (0.0, 3.0, 2.5)];
const NOISE: f64 = 0.6;

fn main() -> Result<(), Error> {
    let [x, y] = variables();
    let ranges = BEACONS.map(|(a, b, range)| {
        let distance = ((x - a).sqr() + (y - b).sqr()).sqrt();
        distance.within(range - NOISE, range + NOISE)
    });
    let mut robot = relaxed(1, ranges.into_iter().collect::<Result<Vec<_>, _>>()?)?;
    let paving = pave(&mut robot, &[Interval::ENTIRE; 2], 0.08)?;

    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-6 -6.5 12 13.5" width="720" height="810">"#
    );
    println!(r#"<rect x="-6" y="-6.5" width="12" height="13.5" fill="white"/>"#);
    println!(r##"<g transform="scale(1 -1)" stroke="#333" stroke-width="0.005">"##);
    let inner = paving.inner().map(|sides| (sides, "#56b4e9"));
    for (sides, colour) in inner.chain(paving.boundary().map(|sides| (sides, "#e69f00"))) {
        let (x, y) = (sides[0].lower(), sides[1].lower());
        let (width, height) = (sides[0].width(), sides[1].width());
        println!(
            r#"<rect x="{x:.4}" y="{y:.4}" width="{width:.4}" height="{height:.4}" fill="{colour}"/>"#
        );
    }
    for (a, b, range) in BEACONS {
        println!(r#"<circle cx="{a}" cy="{b}" r="0.1"/>"#);
        println!(
            r#"<circle cx="{a}" cy="{b}" r="{range}" fill="none" stroke-width="0.015" stroke-dasharray="0.1"/>"#
        );
    }
    println!(r#"</g><text x="-5.7" y="-6" font-family="sans-serif" font-size="0.3">"#);
    println!("Blue: proved to fit two of the three ranges. Orange: undecided.</text></svg>");
    eprintln!("the area lies in {}", paving.volume());
    Ok(())
}
