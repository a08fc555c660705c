"""The SQLAlchemy models that the SQLAlchemy and Alembic flows share."""

import datetime
import decimal
import enum
import uuid

import sqlalchemy as sa
from pgvector.sqlalchemy import Vector
from shared import URL
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, TSVECTOR
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

engine = sa.create_engine(sa.make_url(URL).set(drivername="postgresql+psycopg"), pool_pre_ping=True)
with engine.begin() as conn:
    conn.execute(sa.text("CREATE EXTENSION IF NOT EXISTS vector"))


class Base(DeclarativeBase):
    pass


class Status(enum.Enum):
    draft = 1
    live = 2


class Topic(Base):
    __tablename__ = "topics"
    __table_args__ = {"comment": "What documents are about"}
    id: Mapped[int] = mapped_column(sa.Identity(start=10), primary_key=True)
    name: Mapped[str] = mapped_column(sa.String(20, collation="C"), unique=True)
    docs: Mapped[list["Doc"]] = relationship(back_populates="topic", passive_deletes="all")


class Doc(Base):
    __tablename__ = "docs"
    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[uuid.UUID] = mapped_column(server_default=sa.text("gen_random_uuid()"))
    slug: Mapped[str] = mapped_column(sa.Text, unique=True, comment="The name in links")
    topic_id: Mapped[int] = mapped_column(sa.ForeignKey("topics.id", ondelete="CASCADE"), index=True)
    status: Mapped[Status] = mapped_column(server_default="draft")
    price: Mapped[decimal.Decimal] = mapped_column(sa.Numeric(8, 2), server_default="1.50")
    tags: Mapped[list[str] | None] = mapped_column(ARRAY(sa.Text))
    meta: Mapped[dict] = mapped_column(JSONB, server_default=sa.text("'{}'::jsonb"))
    words: Mapped[str] = mapped_column(TSVECTOR, sa.Computed("to_tsvector('english'::regconfig, slug)"))
    created: Mapped[datetime.datetime] = mapped_column(sa.DateTime(timezone=True), server_default=sa.func.now())
    embedding = mapped_column(Vector(3))
    topic: Mapped[Topic] = relationship(back_populates="docs")
    __table_args__ = (
        sa.CheckConstraint("price >= 0", name="docs_price"),
        sa.Index("docs_lower", sa.func.lower(slug), created.desc(), postgresql_where=sa.text("price > 0")),
        sa.Index(
            "docs_near",
            embedding,
            postgresql_using="hnsw",
            postgresql_with={"m": 16},
            postgresql_ops={"embedding": "vector_cosine_ops"},
        ),
    )
