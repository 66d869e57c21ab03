"""A weighted Gaussian kernel estimate on a given grid, by KDEpy's FFTKDE."""

from KDEpy import FFTKDE

import peer

values, weights, grid, (bandwidth,) = peer.receive()
estimator = FFTKDE(bw=float(bandwidth))

peer.serve(
    work=lambda: estimator.fit(values, weights).evaluate(grid),
    answer=lambda heights: [heights],
)
