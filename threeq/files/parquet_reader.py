"""Reading Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from threeq.core import InputError

from .result_columns import VERSION_KEY
from .table import Record, Table


def read_parquet(name: str, file: BinaryIO) -> Table:
    with _explained(name):
        parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
    schema = parquet.schema_arrow
    if len(set(schema.names)) < len(schema.names):
        raise InputError(f"{name} has two columns of one name; rename one of them")
    version = (schema.metadata or {}).get(VERSION_KEY.encode(), b"").decode() or None
    return Table(
        name, "parquet", schema.names, _records(name, parquet), arrow_schema=schema, result_version=version
    )


def _records(name: str, parquet: Any) -> Iterator[Record]:
    with _explained(name):
        for batch in parquet.iter_batches(batch_size=1024, use_threads=False):
            yield from batch.to_pylist()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {' '.join(str(error).split())}") from None
