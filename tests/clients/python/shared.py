"""What the Python flows share: the server's address and a tiny corpus."""

import os
from contextlib import contextmanager
from types import SimpleNamespace

URL = os.environ["DATABASE_URL"]

# slug, topic, embedding
DOCS = [
    ("cat", "pets", [1.0, 0.0, 0.0]),
    ("dog", "pets", [0.75, 0.5, 0.0]),
    ("fish", "pets", [0.0, 1.0, 0.0]),
    ("car", "travel", [1.0, 0.25, 0.0]),
    ("ship", "travel", [0.0, 0.0, 1.0]),
]
QUERY = [1.0, 0.25, 0.0]
NEAREST_PETS = ["cat", "dog"]

SCHEMA = """
CREATE EXTENSION IF NOT EXISTS vector;
CREATE TABLE docs (
    id bigserial PRIMARY KEY,
    slug text NOT NULL UNIQUE,
    topic varchar(20) NOT NULL,
    meta jsonb NOT NULL DEFAULT '{}',
    created timestamptz NOT NULL DEFAULT now(),
    embedding vector(3)
);
CREATE INDEX ON docs USING hnsw (embedding vector_cosine_ops);
"""

COLUMNS_QUERY = """
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = 'docs'::regclass AND attnum > 0 ORDER BY attnum
"""
COLUMNS = [
    ("id", "bigint"),
    ("slug", "text"),
    ("topic", "character varying(20)"),
    ("meta", "jsonb"),
    ("created", "timestamp with time zone"),
    ("embedding", "vector(3)"),
]


def same(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


@contextmanager
def raises(kind):
    """Expects an exception, and keeps it in the `error` field of the result."""
    caught = SimpleNamespace()
    try:
        yield caught
    except kind as error:
        caught.error = error
    else:
        raise AssertionError(f"no {kind.__name__}")
