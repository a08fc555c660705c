"""Generates the migrations of the library app and Django's own, applies them, and runs the test runner."""

import io
import os
import sys
import tempfile
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from psycopg.conninfo import conninfo_to_dict
from shared import URL, same

# The first migration installs the extension; makemigrations writes the next beside it.
folder = tempfile.TemporaryDirectory()
migrations = Path(folder.name, "library_migrations")
migrations.mkdir()
(migrations / "__init__.py").touch()
(migrations / "0001_vector.py").write_text("""
from django.db import migrations
from pgvector.django import VectorExtension

class Migration(migrations.Migration):
    operations = [VectorExtension()]
""")
sys.path.append(folder.name)

options = conninfo_to_dict(URL)
settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": options.pop("dbname"), "OPTIONS": options}},
    INSTALLED_APPS=["library", *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "postgres"))],
    MIGRATION_MODULES={"library": migrations.name},
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    SECRET_KEY=os.urandom(16).hex(),
    TIME_ZONE="Asia/Tokyo",
)
django.setup()

call_command("makemigrations", "library")
call_command("migrate")
models = io.StringIO()
call_command("inspectdb", "library_doc", stdout=models)
for line in (
    "id = models.BigAutoField(primary_key=True)",
    "slug = models.CharField(unique=True, max_length=50, db_comment='The name in links')",
    "price = models.DecimalField(max_digits=8, decimal_places=2)",
    "topic = models.ForeignKey('LibraryTopic', models.DO_NOTHING)",
):
    assert line in models.getvalue(), models.getvalue()

call_command("test", "library", interactive=False)

for app in ("library", "contenttypes", "sessions"):
    call_command("migrate", app, "zero")
same(connection.introspection.table_names(), ["django_migrations"])
