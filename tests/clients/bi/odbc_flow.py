"""Prints what psqlODBC sees of a small vector application."""

import datetime
import decimal
import pathlib
import sys

import pyodbc

db = pyodbc.connect(sys.argv[1])
database = db.getinfo(pyodbc.SQL_DATABASE_NAME)
cursor = db.cursor()


def show(title, rows):
    print("==", title)
    for row in rows:
        print("|".join(map(str, row)).replace(database, "DATABASE"))


cursor.execute(pathlib.Path("schema.sql").read_text())
day = datetime.datetime(2024, 2, 28, 12)
cursor.executemany(
    "INSERT INTO notes (author_id, title, price, written, embedding) VALUES (1, ?, ?, ?, ?::vector) "
    "ON CONFLICT (title) DO UPDATE SET embedding = excluded.embedding",
    [(f"noté {i % 4}", decimal.Decimal(i) / 4, day + datetime.timedelta(i), f"[{i},1,0]") for i in range(6)],
)
db.commit()

cursor.execute(
    "SELECT title, price, {fn year(written)}, embedding FROM notes WHERE written < {d '2024-03-02'} AND size = ? "
    "ORDER BY embedding <-> ?::vector LIMIT 2",
    6, "[9,1,0]",
)
show("description", cursor.description)
show("search", cursor)

cursor.execute("DELETE FROM authors")
try:
    cursor.execute("INSERT INTO notes (title) VALUES (NULL)")
except pyodbc.IntegrityError as error:
    print(error.args[0])
show("deleted", cursor.execute("SELECT count(*) FROM notes"))
db.rollback()
show("restored", cursor.execute("SELECT count(*) FROM notes"))

show("driver", [[db.getinfo(pyodbc.SQL_DBMS_NAME), db.getinfo(pyodbc.SQL_MAX_COLUMN_NAME_LEN)]])
show("tables", cursor.tables(schema="public"))
# The driver's own columns, after the standard's 18, hold OIDs.
show("columns", [row[:18] for row in cursor.columns(table="notes")])
show("primary keys", cursor.primaryKeys("notes"))
show("foreign keys", cursor.foreignKeys(foreignTable="notes"))
show("indexes", sorted(map(tuple, cursor.statistics("notes")), key=str))
show("row identifier", cursor.rowIdColumns("notes"))
show("procedures", cursor.procedures("nearest"))
show("procedure columns", cursor.procedureColumns("nearest"))
