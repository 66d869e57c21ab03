"""The Python end of the messages that src/child.rs describes."""

import os
import struct
import sys
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Result = TypeVar("Result")

_COUNT = struct.Struct("=Q")

# Whatever a library prints must not end up among the replies.
_replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)


def _count() -> int:
    word = sys.stdin.buffer.read(_COUNT.size)
    if not word:
        sys.exit()
    return int(_COUNT.unpack(word)[0])


def receive() -> list[NDArray[np.float64]]:
    """Read one message. The first is the input."""
    read = sys.stdin.buffer.read
    return [np.frombuffer(read(8 * _count())).copy() for _ in range(_count())]


def _send(arrays: Sequence[ArrayLike]) -> None:
    _replies.write(_COUNT.pack(len(arrays)))
    for array in arrays:
        values = np.asarray(array, dtype=np.float64)
        _replies.write(_COUNT.pack(values.size) + values.tobytes())
    _replies.flush()


def serve(
    work: Callable[[], Result],
    answer: Callable[[Result], Sequence[ArrayLike]],
    prepare: Callable[[], object] = lambda: None,
) -> None:
    """Time `work` on request. `prepare` runs before each call, off the clock."""
    last: list[Result] = []
    while True:
        request = receive()
        if not request:
            _send(answer(last[0]))
            continue
        seconds = 0.0
        for _ in range(int(request[0][0])):
            last.clear()
            prepare()
            start = time.perf_counter()
            last.append(work())
            seconds += time.perf_counter() - start
        _send([seconds])
