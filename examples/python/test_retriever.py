from math import sqrt

import pytest
from pytest import approx

from retriever import Retriever


def embed(text):
    """Stands in for a model: each dimension counts one keyword."""
    return [float(text.lower().count(keyword)) for keyword in ["laptop", "stolen", "holiday", "expense"]]


@pytest.fixture
def retriever(conn):
    return Retriever(conn, embed)


def test_closest_passages_come_first(retriever):
    for body in ["A laptop is an expense", "Order a laptop", "Report a stolen laptop"]:
        retriever.add("it", body)
    assert retriever.search("it", "My laptop was stolen", 2) == [
        ("Report a stolen laptop", approx(1)),
        ("Order a laptop", approx(sqrt(0.5))),
    ]


@pytest.mark.parametrize("question", ["When is the next holiday?", "No keyword at all"])
def test_unrelated_passages_are_left_out(retriever, question):
    retriever.add("it", "Order a laptop")
    assert retriever.search("it", question, 2) == []


def test_teams_see_only_their_own_passages(retriever):
    retriever.add("it", "Order a laptop")
    assert retriever.search("sales", "laptop", 2) == []
    assert retriever.search("it", "laptop", 2) == [("Order a laptop", approx(1))]
