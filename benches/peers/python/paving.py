"""A paving by Codac's separators: of a ring, or of ranges to beacons with one outlier."""

import codac

import peer

(reach, precision, centred), beacons = peer.receive()
x = codac.VectorVar(2)


def separator(value: codac.ScalarExpr, lower: float, upper: float) -> codac.SepInverse:
    """Separate the points at which `value` lies between the bounds."""
    function = codac.AnalyticFunction([x], value)
    return codac.SepInverse(function, codac.Interval(lower, upper), bool(centred))


def areas(paving: codac.PavingInOut) -> list[list[float]]:
    """Sum the inner and the boundary boxes."""
    kinds = (codac.PavingInOut.inner, codac.PavingInOut.bound)
    return [[sum(box.volume() for box in paving.boxes(kind)) for kind in kinds]]


ranges = [
    separator(codac.sqrt(codac.sqr(x[0] - a) + codac.sqr(x[1] - b)), lower, upper)
    for a, b, lower, upper in beacons.reshape(-1, 4).tolist()
]
if ranges:
    problem = codac.SepQInter(1, *ranges)
else:
    problem = separator(codac.sqr(x[0]) + codac.sqr(x[1]), 1, 2)
start = codac.IntervalVector([[-reach, reach], [-reach, reach]])

peer.serve(work=lambda: codac.pave(start, problem, precision), answer=areas)
