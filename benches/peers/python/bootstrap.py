"""Steps of a bootstrap filter in `particles`, resampling at each.

The model is written straight in numpy, with its newer generator. That is faster
than the library's own state-space models, which go through scipy.stats.
"""

import math

import numpy as np
import particles
from numpy.typing import NDArray

import peer

Array = NDArray[np.float64]

(count, persistence, drift, noise), readings = peer.receive()
generator = np.random.Generator(np.random.SFC64(1))
np.random.seed(1)


class Model(particles.FeynmanKac):  # type: ignore[misc]  # The peer has no types.
    """x' = persistence x + N(0, drift²), read as x + N(0, noise²), from x = 0."""

    def M0(self, N: int) -> Array:
        return self.M(0, np.zeros(N))

    def M(self, t: int, xp: Array) -> Array:
        x: Array = persistence * xp + drift * generator.standard_normal(xp.size)
        return x

    def logG(self, t: int, xp: Array, x: Array) -> Array:
        peak = -math.log(noise * math.sqrt(math.tau))
        level: Array = peak - (0.5 / noise**2) * (x - readings[t % readings.size]) ** 2
        return level

    def time_to_resample(self, smc: particles.SMC) -> bool:
        return True


def start(steps: float) -> particles.SMC:
    return particles.SMC(fk=Model(T=steps), N=int(count), collect="off")


def ln_evidence(_: None) -> list[list[float]]:
    """That of one pass over the readings."""
    fresh = start(readings.size)
    fresh.run()
    return [[fresh.logLt]]


running = start(math.inf)
next(running)
peer.serve(work=lambda: next(running), answer=ln_evidence)
