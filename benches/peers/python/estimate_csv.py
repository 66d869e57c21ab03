"""Read a log and write a table of estimates, by polars. Nothing is estimated."""

import sys
from pathlib import Path

import polars as pl

import peer

log_path, table_path, output_path = sys.argv[1:]
peer.receive()
table = pl.read_csv(table_path, infer_schema_length=10_000).rechunk()
schema = pl.read_csv(log_path, infer_schema_length=10_000).schema


def work() -> int:
    """Read the log, whose types are known, and write the table from memory."""
    log = pl.read_csv(log_path, schema=schema)
    table.write_csv(output_path)
    return int(log.height)


def answer(rows: int) -> list[list[float]]:
    """The rows read, the threads used, and whether the table written is the one given."""
    written = pl.read_csv(output_path, schema=table.schema)
    return [[rows, pl.thread_pool_size(), written.equals(table)]]


peer.serve(
    work=work, answer=answer, prepare=lambda: Path(output_path).unlink(missing_ok=True)
)
