"""The expert-system net in vectorised numpy, which pays for no generality."""

import math

import numpy as np
from numpy.typing import NDArray

import peer

Array = NDArray[np.float64]

((count, steps),) = peer.receive()
n = int(count)
rng = np.random.Generator(np.random.SFC64(1))


def decay(x: Array, k: int) -> Array:
    theta = 0.005 + 0.0025 * rng.standard_normal(n)
    moved: Array = np.exp(-k * theta) * x + rng.standard_normal(n)
    return moved


def mix(a: Array, b: Array, share_of_a: float) -> Array:
    m = round(n * share_of_a)
    parts = [rng.choice(a, m, replace=False), rng.choice(b, n - m, replace=False)]
    return np.concatenate(parts)


def run() -> list[float]:
    """The mean and variance of p1 and of p3 at the end."""
    p1, p2, p4 = (rng.normal(m, v**0.5, n) for m, v in [(20, 3), (16, 2), (16, 1)])
    p3 = np.empty(0)
    fired = 0
    for k in range(int(steps)):
        if fired == 0:
            fires = bool(p1.mean() <= 17)
        elif fired == 2:
            entropy = 0.5 * math.log(math.tau * math.e * p3.var())
            fires = entropy > 2.25 or bool(p3.mean() <= 7)
        else:
            fires = fired == 1
        p1 = decay(p1, k)
        if p3.size:
            p3 = decay(p3, k)
        if fires and fired == 0:
            p3 = mix(p1, p2, 1 / 2)
        elif fires and fired == 1:
            p3 = mix(p3, p4, 1 / 3)
        fired += fires
    return [float(moment) for p in (p1, p3) for moment in (p.mean(), p.var())]


peer.serve(work=run, answer=lambda moments: [moments])
