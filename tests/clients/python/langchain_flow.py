import sqlalchemy as sa
from langchain_community.vectorstores.pgvector import PGVector
from langchain_core.embeddings import Embeddings
from shared import DOCS, NEAREST_PETS, QUERY, URL, same


class Lookup(Embeddings):
    def embed_documents(self, texts):
        vectors = {slug: vector for slug, _, vector in DOCS}
        return [vectors[text] for text in texts]

    def embed_query(self, text):
        return QUERY


url = sa.make_url(URL).set(drivername="postgresql+psycopg2").render_as_string(hide_password=False)


def open_store():
    return PGVector(url, Lookup(), collection_name="docs", use_jsonb=True)


def search(condition=None):
    return [doc.page_content for doc in open_store().similarity_search("question", k=2, filter=condition)]


store = open_store()
slugs = [slug for slug, _, _ in DOCS]
store.add_texts(slugs, [{"topic": topic, "rank": rank} for rank, (_, topic, _) in enumerate(DOCS)], ids=slugs)

same(search(), ["car", "cat"])
for condition in (
    {"topic": "pets"},
    {"topic": {"$ne": "travel"}},
    {"topic": {"$in": ["pets", "food"]}},
    {"topic": {"$ilike": "PET%"}},
    {"rank": {"$between": [0, 2]}},
    {"$or": [{"rank": 0}, {"$and": [{"rank": {"$gt": 0}}, {"rank": {"$lte": 1}}]}]},
):
    same(search(condition), NEAREST_PETS)
[(_, distance)] = store.similarity_search_with_score("question", k=1, filter={"rank": 4})
same(distance, 1)
same([doc.page_content for doc in store.max_marginal_relevance_search("question", k=2, lambda_mult=0.1)], ["car", "ship"])

store.delete(["car"], collection_only=True)
same(search(), NEAREST_PETS)
store.delete_collection()
with sa.create_engine(url).connect() as conn:
    same(conn.scalar(sa.text("SELECT count(*) FROM langchain_pg_embedding")), 0)
store.drop_tables()
