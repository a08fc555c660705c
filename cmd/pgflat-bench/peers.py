"""Times exact cosine search in other libraries, for pgflat-bench.

Usage: peers.py ROWS QUERIES DIM ROUNDS PEER... with the float32 rows and then the queries on
standard input. Prints each peer's best time for a query, in seconds.
"""

import os
import sys
import time

import numpy as np

# Otherwise FAISS's idle OpenMP threads spin, and take the cores from OpenBLAS's.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

K = 10
TIMED_SINGLY = 3


def faiss_index(rows):
    import faiss

    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    return index


def faiss_singly(rows, queries):
    index = faiss_index(rows)
    return lambda: [index.search(q[None], K) for q in queries[:TIMED_SINGLY]]


def faiss_batch(rows, queries):
    index = faiss_index(rows)
    return lambda: index.search(queries, K)[0]


def sgemm(rows, queries):
    products = np.empty((len(queries), len(rows)), np.float32)
    return lambda: np.matmul(queries, rows.T, out=products)


def duckdb_singly(rows, queries):
    import duckdb
    import pyarrow as pa

    dim = rows.shape[1]
    embeddings = pa.FixedSizeListArray.from_arrays(rows.reshape(-1), dim)
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    db.register("source", pa.table({"id": np.arange(len(rows)), "embedding": embeddings}))
    db.execute("CREATE TABLE items AS SELECT * FROM source")
    sql = f"SELECT id FROM items ORDER BY array_cosine_distance(embedding, $1::FLOAT[{dim}]) LIMIT {K}"
    texts = [str(q.tolist()) for q in queries[:TIMED_SINGLY]]
    return lambda: [db.execute(sql, [text]).fetchall() for text in texts]


# Each returns a function that answers some queries, with one item for each.
PEERS = {"faiss": faiss_singly, "faiss-batch": faiss_batch, "sgemm": sgemm, "duckdb": duckdb_singly}


def time_of(answer):
    start = time.perf_counter()
    count = len(answer())
    return (time.perf_counter() - start) / count


def main():
    rows, queries, dim, rounds = map(int, sys.argv[1:5])
    vectors = np.empty((rows + queries, dim), np.float32)
    sys.stdin.buffer.readinto(vectors)
    # Normalised ahead of time, so that an inner product is a cosine.
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-30)[:, None]
    for peer in sys.argv[5:]:
        answer = PEERS[peer](vectors[:rows], vectors[rows:])
        print(min(time_of(answer) for _ in range(rounds)))
        del answer


main()
