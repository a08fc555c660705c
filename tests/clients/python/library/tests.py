import datetime

from django.contrib.auth.models import User
from django.contrib.postgres.aggregates import ArrayAgg
from django.contrib.postgres.search import SearchVector
from django.db import IntegrityError, connection, transaction
from django.db.models import Avg, Count, F, Q, Window
from django.db.models.functions import Rank, TruncDate
from django.test import TestCase, TransactionTestCase
from pgvector.django import CosineDistance
from shared import DOCS, NEAREST_PETS, QUERY

from .models import Doc, Topic


def load():
    topics = {name: Topic.objects.get_or_create(name=name)[0] for name in ("pets", "travel")}
    docs = [Doc(slug=s, topic=topics[t], tags=[t], meta={"about": {"name": t}}, embedding=v) for s, t, v in DOCS]
    return Doc.objects.bulk_create(docs, update_conflicts=True, unique_fields=["slug"], update_fields=["embedding"])


nearest = Doc.objects.order_by(CosineDistance("embedding", QUERY)).values_list("slug", flat=True)


class Queries(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.docs = load()

    def test_upsert(self):
        Doc.objects.update(embedding=None)
        self.assertEqual([doc.pk for doc in load()], [doc.pk for doc in self.docs])
        self.assertEqual(Doc.objects.get(slug="dog").embedding.tolist(), DOCS[1][2])

    def test_filtered_search(self):
        for condition in (
            Q(topic__name__iexact="PETS"),
            Q(tags__overlap=["pets"]),
            Q(meta__about__name="pets"),
            Q(meta__contains={"about": {"name": "pets"}}),
            ~Q(slug__iregex="^CAR$"),
        ):
            with self.subTest(str(condition)):
                self.assertEqual(list(nearest.filter(condition)[:2]), NEAREST_PETS)
        self.assertEqual(list(nearest.annotate(words=SearchVector("slug", "topic__name")).filter(words="ships")), ["ship"])

    def test_reports(self):
        for views, doc in enumerate(self.docs):
            doc.views = views
        Doc.objects.bulk_update(self.docs, ["views"])
        topics = Topic.objects.annotate(slugs=ArrayAgg("doc__slug", order_by="doc__slug"), mean=Avg("doc__views"))
        self.assertEqual(topics.values_list("slugs", "mean").get(name="travel"), (["car", "ship"], 3.5))
        best = nearest.annotate(rank=Window(Rank(), partition_by="topic", order_by="-views")).filter(rank=1)
        self.assertEqual(list(best), ["fish", "ship"])

        Doc.objects.update(created=datetime.datetime(2024, 2, 28, 20, tzinfo=datetime.UTC))
        days = Doc.objects.values_list(TruncDate("created")).annotate(Count("id"))
        self.assertEqual(list(days), [(datetime.date(2024, 2, 29), 5)])

    def test_savepoint(self):
        with self.assertRaises(IntegrityError), transaction.atomic():
            Topic.objects.filter(name="travel").delete()
            Doc.objects.select_for_update().update(views=F("views") - 1)
        self.assertEqual(Doc.objects.count(), 5)

    def test_users(self):
        self.docs[0].readers.add(User.objects.create_user("ada"))
        self.assertEqual(list(nearest.filter(readers__username__startswith="a")), ["cat"])


class Commits(TransactionTestCase):
    reset_sequences = True

    def test_deferred_foreign_key(self):
        with transaction.atomic():
            Doc.objects.create(slug="early", topic_id=1)
            Topic.objects.create(name="late")
        with self.assertRaises(IntegrityError), transaction.atomic():
            Doc.objects.create(slug="orphan", topic_id=2)
        self.assertEqual(list(nearest), ["early"])

    def test_held_cursor(self):
        self.assertEqual(load()[0].pk, 1)
        self.assertEqual(list(nearest.iterator(chunk_size=2)), ["car", "cat", "dog", "fish", "ship"])

    def test_constraints(self):
        with connection.cursor() as cursor:
            found = connection.introspection.get_constraints(cursor, "library_doc")
        self.assertEqual((found["doc_near"]["type"], found["doc_near"]["options"]), ("hnsw", ["m=16"]))
        self.assertEqual([c["foreign_key"] for c in found.values() if c["foreign_key"]], [("library_topic", "id")])
        self.assertEqual([c["columns"] for c in found.values() if c["check"]], [["views"]])
