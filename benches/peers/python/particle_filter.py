"""The particle filter of the paper's example in `particles`.

The model is written straight in numpy, with its newer generator and one array
per event. It conditions on the sensor through the density of the maximum,
resamples at each row, and draws x3 only afterwards. A row ends with the mean
and the 90% interval of each event.
"""

import numpy as np
import particles
from numpy.typing import NDArray

import peer

Array = NDArray[np.float64]

(count,), initial, bounds, stamps = peer.receive()
N = int(count)
X1_X2, X1_X3, X2_X3, X1_X1, X3_X1, X2_X2, X3_X2, X3_X3, X1_Z, X2_Z = bounds.reshape(
    -1, 2
)
generator = np.random.Generator(np.random.SFC64(1))
np.random.seed(1)


def latest(out: Array, *places: tuple[Array, Array]) -> Array:
    """Write the greatest of start + uniform delay, over (start, bounds) pairs."""
    for index, (start, (least, most)) in enumerate(places):
        ready = generator.uniform(least, most, N)
        if index == 0:
            np.add(ready, start, out=out)
        else:
            ready += start
            np.maximum(out, ready, out=out)
    return out


def law(stamp: float, start: Array, delay: Array) -> tuple[Array, Array]:
    """The density and the distribution function of start + delay at the stamp."""
    least, most = delay
    share = (stamp - least) - start
    share *= 1 / (most - least)
    cdf = share.clip(0, 1)
    return (cdf == share) * (1 / (most - least)), cdf


class Model(particles.FeynmanKac):  # type: ignore[misc]  # The peer has no types.
    """A particle is x1 and x2 of this row, and x3 of the one before."""

    def __init__(self) -> None:
        super().__init__(T=stamps.size)
        self.rows: list[list[float]] = []

    def M0(self, N: int) -> Array:
        return self.move(*(np.full(N, time) for time in initial))

    def M(self, t: int, xp: Array) -> Array:
        x1, x2, before = np.ascontiguousarray(xp.T)
        x3 = latest(np.empty(N), (x1, X1_X3), (x2, X2_X3), (before, X3_X3))
        self.rows.append([point for x in (x1, x2, x3) for point in sum_up(x)])
        return self.move(x1, x2, x3)

    def move(self, x1: Array, x2: Array, x3: Array) -> Array:
        x = np.empty((3, N))
        latest(x[0], (x1, X1_X1), (x3, X3_X1))
        latest(x[1], (x[0], X1_X2), (x2, X2_X2), (x3, X3_X2))
        x[2] = x3
        return x.T

    def logG(self, t: int, xp: Array, x: Array) -> Array:
        pdf1, cdf1 = law(stamps[t], x[:, 0], X1_Z)
        pdf2, cdf2 = law(stamps[t], x[:, 1], X2_Z)
        return np.log(pdf1 * cdf2 + pdf2 * cdf1)

    def time_to_resample(self, smc: particles.SMC) -> bool:
        return True


def sum_up(times: Array) -> tuple[float, float, float]:
    ordered = np.partition(times, N // 20)
    lower = ordered[N // 20]
    ordered[N // 20 :].partition(N - 1 - 2 * (N // 20))
    return float(times.mean()), lower, ordered[N - 1 - N // 20]


def run() -> particles.SMC:
    smc = particles.SMC(fk=Model(), N=N, collect="off")
    smc.run()
    return smc


np.seterr(divide="ignore")
peer.serve(work=run, answer=lambda smc: [[smc.logLt], np.mean(smc.fk.rows, axis=0)])
