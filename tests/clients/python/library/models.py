from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.functions import Lower, Now
from pgvector.django import HnswIndex, VectorField


class Topic(models.Model):
    name = models.CharField(max_length=20)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="topic_name")]


class Doc(models.Model):
    slug = models.SlugField(unique=True, db_comment="The name in links")
    topic = models.ForeignKey(Topic, models.CASCADE)
    readers = models.ManyToManyField(User)
    views = models.PositiveIntegerField(default=0)
    price = models.DecimalField(max_digits=8, decimal_places=2, db_default=1)
    tags = ArrayField(models.CharField(max_length=20), default=list)
    meta = models.JSONField(default=dict)
    created = models.DateTimeField(db_default=Now())
    embedding = VectorField(dimensions=3, null=True)

    class Meta:
        indexes = [
            HnswIndex(name="doc_near", fields=["embedding"], m=16, opclasses=["vector_cosine_ops"]),
            GinIndex(name="doc_meta", fields=["meta"]),
        ]
