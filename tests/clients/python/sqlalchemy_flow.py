import sqlalchemy as sa
from shared import DOCS, NEAREST_PETS, QUERY, raises, same
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, joinedload
from tables import Base, Doc, Status, Topic, engine

Base.metadata.create_all(engine)

with Session(engine) as session:
    topics = {name: Topic(name=name) for name in ("pets", "travel")}
    session.add_all(Doc(slug=slug, topic=topics[topic], tags=[topic]) for slug, topic, _ in DOCS)
    session.commit()
    upsert = insert(Doc).values([dict(slug=s, topic_id=topics[t].id, embedding=v) for s, t, v in DOCS])
    changes = dict(embedding=upsert.excluded.embedding, status=Status.live)
    session.execute(upsert.on_conflict_do_update(index_elements=[Doc.slug], set_=changes))
    session.commit()

    nearest = sa.select(Doc).options(joinedload(Doc.topic)).order_by(Doc.embedding.cosine_distance(QUERY)).limit(2)
    for condition in (Doc.tags.contains(["pets"]), Doc.topic.has(name="pets")):
        found = session.scalars(nearest.where(condition, Doc.status == Status.live))
        same([(doc.slug, doc.topic.name) for doc in found], [(slug, "pets") for slug in NEAREST_PETS])
    same(session.scalar(sa.select(Doc.slug).where(Doc.words.match("ships")).with_for_update()), "ship")

    count = sa.select(sa.func.count(Doc.id))
    session.delete(topics["travel"])
    with raises(sa.exc.IntegrityError), session.begin_nested():
        session.execute(sa.update(Doc).values(price=-1))
    same(session.scalar(count), 3)
    session.rollback()
    same(session.scalar(count), 5)

inspector = sa.inspect(engine)
same(sorted(inspector.get_table_names()), ["docs", "topics"])
same(inspector.get_table_comment("topics"), {"text": "What documents are about"})
same(inspector.get_columns("topics")[0]["identity"]["start"], 10)
same(
    [(c["name"], c["type"].compile(engine.dialect), c["default"]) for c in inspector.get_columns("docs")],
    [
        ("id", "INTEGER", "nextval('docs_id_seq'::regclass)"),
        ("key", "UUID", "gen_random_uuid()"),
        ("slug", "TEXT", None),
        ("topic_id", "INTEGER", None),
        ("status", "status", "'draft'::status"),
        ("price", "NUMERIC(8, 2)", "1.50"),
        ("tags", "TEXT[]", None),
        ("meta", "JSONB", "'{}'::jsonb"),
        ("words", "TSVECTOR", None),
        ("created", "TIMESTAMP WITH TIME ZONE", "now()"),
        ("embedding", "VECTOR(3)", None),
    ],
)
[key] = inspector.get_foreign_keys("docs")
same((key["referred_table"], key["options"]), ("topics", {"ondelete": "CASCADE"}))
same([check["sqltext"] for check in inspector.get_check_constraints("docs")], ["price >= 0::numeric"])
same([enum["labels"] for enum in inspector.get_enums()], [["draft", "live"]])
indexes = {index["name"]: index for index in inspector.get_indexes("docs")}
same(indexes["docs_lower"]["expressions"], ["lower(slug)", "created"])
same(indexes["docs_near"]["dialect_options"]["postgresql_with"], {"m": "16"})
same(indexes["docs_near"]["dialect_options"]["postgresql_ops"], {"embedding": "vector_cosine_ops"})

Base.metadata.drop_all(engine)
same(sa.inspect(engine).get_table_names(), [])
