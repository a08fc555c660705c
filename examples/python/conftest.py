import os
import uuid

import psycopg
import pytest


@pytest.fixture(scope="session")
def admin():
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as conn:
        yield conn


@pytest.fixture
def conn(admin):
    """A connection to the test's own copy of the database that --init prepared."""
    name = f"test_{uuid.uuid4().hex}"
    admin.execute(f"CREATE DATABASE {name} TEMPLATE {admin.info.dbname}")
    with psycopg.connect(os.environ["DATABASE_URL"], dbname=name, autocommit=True) as conn:
        yield conn
    admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
