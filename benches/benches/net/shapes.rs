//! Nets of many shapes, each of size n.

use ppn_engine::{
    Density, Distribution, Dynamics, Net, NetBuilder, Servers, Transition, TransitionBuilder,
};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A law whose mean is near 1 / rate.
pub(crate) type Law =
    fn(f64) -> std::result::Result<Distribution, ppn_engine::particle_density::Error>;

pub(crate) const MARKOV: Law = Distribution::exponential;
pub(crate) const WEARING: Law = |rate| Distribution::weibull(1.5, 1.1 / rate);
pub(crate) const FIXED: Law = |rate| Distribution::constant(1.0 / rate);
pub(crate) const AT_ONCE: Law = |_| Distribution::constant(0.0);

fn go(from: &str, to: &str) -> TransitionBuilder {
    Transition::builder(to).input(from, 1).output(to, 1)
}

/// Parts that fail, wait for a repair crew and are repaired. `sharing` of them share each crew.
/// The rates of a kind differ by a factor of up to `spread`.
pub(crate) fn workshop(
    mut net: NetBuilder,
    parts: usize,
    sharing: usize,
    laws: [Law; 3],
    spread: f64,
) -> Result<Net> {
    for part in 0..parts {
        let [up, down, busy] = ["up", "down", "busy"].map(|state| format!("{state} {part}"));
        let crew = format!("crew {}", part / sharing);
        if part % sharing == 0 {
            net = net.symbolic_place(&crew, 1);
        }
        let delay = |kind: usize, rate: f64| {
            let scatter = ((3 * part + kind) as f64 * 0.618_034).fract() - 0.5;
            laws[kind](rate * spread.powf(scatter))
        };
        net = net
            .transition(go(&up, &down).delay(delay(0, 0.1)?))
            .transition(go(&down, &busy).input(&crew, 1).delay(delay(1, 10.0)?))
            .transition(go(&busy, &up).output(&crew, 1).delay(delay(2, 1.0)?))
            .symbolic_place(up, 1)
            .symbolic_place(down, 0)
            .symbolic_place(busy, 0);
    }
    Ok(net.build()?)
}

/// `count` cycles of n places with one token each. `dress` completes transition i of a cycle.
pub(crate) fn rings(
    mut net: NetBuilder,
    count: usize,
    n: u16,
    dress: impl Fn(u16, TransitionBuilder) -> TransitionBuilder,
) -> NetBuilder {
    for (ring, i) in (0..count).flat_map(|ring| (0..n).map(move |i| (ring, i))) {
        let [from, to] = [i, (i + 1) % n].map(|i| format!("p{ring}_{i}"));
        net = net.transition(dress(i, go(&from, &to)));
        net = net.symbolic_place(from, u64::from(i == 0));
    }
    net
}

/// A fork into n branches with room for one token, which end in order, and their join.
pub(crate) fn fork(mut net: NetBuilder, n: u16) -> Result<NetBuilder> {
    let mut fork = Transition::builder("fork").input("start", 1);
    let mut join = Transition::builder("join").output("start", 1);
    for i in 0..n {
        let [open, done] = ["open", "done"].map(|state| format!("{state} {i}"));
        (fork, join) = (fork.output(&open, 1), join.input(&done, 1));
        let delay = Distribution::constant(f64::from(i + 1))?;
        net = net.transition(go(&open, &done).delay(delay));
        net = net.capacity(&open, 1).symbolic_place(open, 0);
        net = net.symbolic_place(done, 0);
    }
    let net = net.symbolic_place("start", 1);
    Ok(net.transition(fork).transition(join))
}

/// A token that leaves a hub by one of n transitions, and comes back.
pub(crate) fn hub(mut net: NetBuilder, n: u16, law: Law) -> Result<Net> {
    for i in 0..n {
        let away = format!("away {i}");
        let back = Transition::builder(format!("back {i}")).input(&away, 1);
        net = net.transition(back.output("hub", 1).delay(WEARING(1.0)?));
        net = net.transition(go("hub", &away).delay(law(1.0)?));
        net = net.symbolic_place(away, 0);
    }
    Ok(net.symbolic_place("hub", 1).build()?)
}

/// n tokens, each with a delay of its own.
pub(crate) fn crowd(n: u64) -> Result<Net> {
    let serve = go("queue", "queue").servers(Servers::Infinite);
    let net = Net::builder().continuous().symbolic_place("queue", n);
    Ok(net.transition(serve.delay(WEARING(1.0)?)).build()?)
}

/// `places` that start normal in each of their `variables`. In `next`, X stands for each variable
/// and W for its own normal draw.
pub(crate) fn walks(places: u16, variables: u16, next: &str) -> Result<NetBuilder> {
    let unit = Distribution::normal(0.0, 1.0)?;
    let mut dynamics = Dynamics::new();
    for j in 0..variables {
        let [x, w] = ["x", "w"].map(|letter| format!("{letter}{j}"));
        let formula = next.replace('X', &x).replace('W', &w);
        dynamics = dynamics.draw(w, unit.clone()).next(x, formula);
    }
    let start = Density::independent(vec![unit; variables.into()])?;
    let net = Net::builder().variables((0..variables).map(|j| format!("x{j}")));
    let add = |net: NetBuilder, i| net.dynamic_place(format!("p{i}"), start.clone(), "d");
    Ok((0..places).fold(net.dynamics("d", dynamics), add))
}
