"""Longest paths by scipy's Floyd-Warshall, in place on a C-ordered matrix."""

import math

import numpy as np
from scipy.sparse.csgraph import floyd_warshall

import peer

(weights,) = peer.receive()
order = math.isqrt(weights.size)
lengths = -weights.reshape(order, order)
scratch = np.empty_like(lengths)

peer.serve(
    prepare=lambda: np.copyto(scratch, lengths),
    work=lambda: floyd_warshall(scratch, overwrite=True),
    answer=lambda distances: [-distances],
)
