"""Ancestors' indices by one of the resampling schemes of `particles`."""

import sys

import numpy as np
from particles import resampling

import peer

(weights,) = peer.receive()
scheme = resampling.rs_funcs[sys.argv[1]]
np.random.seed(1)

peer.serve(work=lambda: scheme(weights), answer=lambda ancestors: [ancestors])
