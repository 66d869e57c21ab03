//! Figs. 6 and 8: a net's nodes at chosen points, with its arcs and marking read from the net.

use anyhow::{Context, Result};
use ppn_engine::{Kind, Net, PlaceId};

const RADIUS: f64 = 22.0;
const HALF_BAR: (f64, f64) = (9.0, 28.0);

/// The gap between the two lines of a numerical node.
const DOUBLE: f64 = 4.0;

/// A node's name, its centre and a remark to stand under it.
pub(super) type Spot = (&'static str, (f64, f64), &'static str);

pub(super) fn draw(net: &Net, (width, height): (f64, f64), spots: &[Spot]) -> Result<String> {
    let at = |name: &str| {
        let spot = spots.iter().find(|spot| spot.0 == name);
        spot.map(|spot| spot.1)
            .with_context(|| format!("{name} has no spot in the drawing"))
    };
    let mut shapes = Vec::new();
    for transition in net.transitions() {
        let (tokens, densities) = (transition.symbolic(), transition.numerical());
        let sides = [
            (true, &tokens.inputs, &densities.inputs),
            (false, &tokens.outputs, &densities.outputs),
        ];
        for (is_input, tokens, densities) in sides {
            let symbolic = tokens
                .iter()
                .map(|arc| (net.symbolic_places()[arc.place].name(), arc.weight as f64));
            let numerical = densities
                .iter()
                .map(|arc| (net.numerical_places()[arc.place].name(), arc.weight));
            for (place, weight) in symbolic.chain(numerical) {
                shapes.push(arc(at(place)?, at(transition.name())?, is_input, weight));
            }
        }
    }
    for &(name, (x, y), remark) in spots {
        let circle = |inset| {
            format!(
                r#"<circle cx="{x}" cy="{y}" r="{}" fill="white" stroke="black"/>"#,
                RADIUS - inset
            )
        };
        let bar = |inset| {
            let (dx, dy): (f64, f64) = (HALF_BAR.0 - inset, HALF_BAR.1 - inset);
            format!(
                r#"<rect x="{}" y="{}" width="{}" height="{}" fill="white" stroke="black"/>"#,
                x - dx,
                y - dy,
                2.0 * dx,
                2.0 * dy
            )
        };
        let reach = if net.place(name).is_some() {
            RADIUS
        } else {
            HALF_BAR.1
        };
        match net.place(name) {
            Some(PlaceId::Symbolic(index)) => {
                let tokens = usize::try_from(*net.symbolic_places()[index].initial())?;
                let dot = |i| {
                    format!(
                        r#"<circle cx="{}" cy="{y}" r="4"/>"#,
                        x + 11.0 * (i as f64 - (tokens as f64 - 1.0) / 2.0)
                    )
                };
                shapes.extend([circle(0.0)].into_iter().chain((0..tokens).map(dot)));
            }
            Some(PlaceId::Numerical(_)) => shapes.extend([circle(0.0), circle(DOUBLE)]),
            None => {
                let is_numerical = net
                    .transitions()
                    .iter()
                    .any(|t| t.name() == name && t.kind() != Kind::Symbolic);
                shapes.extend(
                    [bar(0.0)]
                        .into_iter()
                        .chain(is_numerical.then(|| bar(DOUBLE))),
                );
            }
        }
        shapes.extend([
            text((x, y - reach - 7.0), 15, name),
            text((x, y + reach + 16.0), 12, remark),
        ]);
    }
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle" stroke-width="1.3">
<marker id="head" viewBox="0 0 10 8" refX="10" refY="4" markerWidth="9" markerHeight="7" orient="auto"><path d="M0 0L10 4L0 8z"/></marker>
<rect width="100%" height="100%" fill="white"/>
{}
</svg>
"#,
        shapes.join("\n")
    ))
}

fn text((x, y): (f64, f64), size: u32, words: &str) -> String {
    format!(r#"<text x="{x:.0}" y="{y:.0}" font-size="{size}">{words}</text>"#)
}

/// An arrow between the rim of a place and the near side of a transition.
fn arc(place: (f64, f64), transition: (f64, f64), is_input: bool, weight: f64) -> String {
    let rise = ((place.1 - transition.1) / 8.0).clamp(-0.8 * HALF_BAR.1, 0.8 * HALF_BAR.1);
    let side = (
        transition.0 + HALF_BAR.0.copysign(place.0 - transition.0),
        transition.1 + rise,
    );
    let share = RADIUS / (side.0 - place.0).hypot(side.1 - place.1);
    let rim = (
        place.0 + share * (side.0 - place.0),
        place.1 + share * (side.1 - place.1),
    );
    let ((x1, y1), (x2, y2)) = if is_input { (rim, side) } else { (side, rim) };
    let line = format!(
        r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="black" marker-end="url(#head)"/>"#
    );
    if weight == 1.0 {
        line
    } else {
        line + &text(
            (x1.midpoint(x2) - 8.0, y1.midpoint(y2) - 6.0),
            15,
            &weight.to_string(),
        )
    }
}
