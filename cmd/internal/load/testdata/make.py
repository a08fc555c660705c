"""Writes the files in this folder with NumPy, PyArrow and DuckDB."""

from datetime import date, datetime, time, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

matrix = np.array([[1, 2.5, -3], [0.125, 5, 6]])
np.save("half.npy", matrix.astype("<f2"))
np.save("big_endian.npy", matrix.astype(">f4"))
np.save("fortran.npy", np.asfortranarray(matrix))
np.save("integers.npy", matrix.astype("int64"))

moment = datetime(2024, 2, 29, 13, 14, 15, 250000)
pq.write_table(pa.table({
    "Id": pa.array([1, 2**64 - 1, None], pa.uint64()),
    "small": pa.array([-1, 2, None], pa.int8()),
    "body": ["a\tb", "", None],
    "score": pa.array([0.1, float("nan"), None], pa.float32()),
    "price": pa.array([Decimal("-12.30"), Decimal("0.05"), None], pa.decimal128(30, 2)),
    "day": [date(1969, 12, 31), date(2024, 2, 29), None],
    "clock": [time(1, 2, 3, 4), time(0, 0), None],
    "nanos": pa.array([moment, datetime(1960, 1, 1, 0, 0, 0, 1), None], pa.timestamp("ns")),
    "instant": pa.array([moment.replace(tzinfo=timezone.utc), None, None], pa.timestamp("ms", "Europe/Paris")),
    "data": [b"\x00\xff", b"", None],
    "embedding": pa.array([[1, 2.5], [0.1, 4], None], pa.list_(pa.float32())),
    "half_vec": pa.FixedSizeListArray.from_arrays(pa.array(np.arange(6, dtype="f2") / 2), 2),
    "place": [[48.858370123456, 2.294481], [], [1.5, None]],
    "tags": [["a", None, 'b"'], [], None],
    "meta": [{"n": 1, "parts": [{"x": [1, 2]}, {"x": []}]}, {"n": None, "parts": None}, None],
    "counts": pa.array([[("a", 1), ("b", None)], [], None], pa.map_(pa.string(), pa.int32())),
    "kind": pa.array(["x", "y", "x"]).dictionary_encode(),
    "nothing": pa.nulls(3),
    "__index_level_0__": [7, 8, 9],
}), "arrow.parquet", row_group_size=2, store_schema=False, write_statistics=False)

# Lists that straddle pages and row groups, first from a dictionary and then plain.
pq.write_table(pa.table({
    "id": np.arange(60),
    "embedding": pa.array(list(np.arange(60 * 7, dtype="f8").reshape(60, 7) / 4)),
}), "pages.parquet", row_group_size=25, data_page_size=100, write_batch_size=10, dictionary_pagesize_limit=200,
    compression="zstd", store_schema=False, write_statistics=False)

duckdb.sql("""COPY (SELECT
    '00112233-4455-6677-8899-aabbccddeeff'::uuid AS id, [1, 2.5]::float[2] AS embedding, -1.5::decimal(4, 1) AS short,
    123456789012.345::decimal(18, 3) AS long, interval '1 month 2 days 3 seconds' AS span, '{"a": [1]}'::json AS doc,
    'infinity'::timestamp AS never, timestamptz '2024-01-01 00:00:00+02' AS instant, date '0044-03-15 (BC)' AS ides,
    {'k': map {1: 'one'}, 'm': [[1], [2, 3]]} AS nested, true AS flag, 4000000000::uinteger AS unsigned,
    timestamp_ns '2024-01-01 00:00:00.123456789' AS nanos
) TO 'duckdb.parquet'""")
