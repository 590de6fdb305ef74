"""Texts that a model cannot read, and groups of texts that hold no example."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import normalize

from fewmark_shared.evidence.classification import NoContent, Unreadable
from fewmark_worker.classification.core.legibility import Alphabet, illegible
from fewmark_worker.classification.core.neighbours import NeighbourIndex
from fewmark_worker.classification.core.novelty import Known, Novelty
from fewmark_worker.classification.core.words import word_spans
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS


@pytest.fixture(scope="module")
def doubt(models):
    def doubt(text, language="en"):
        alphabet = Alphabet.warm(models, DEFAULT_ENCODERS[language])
        return illegible(text, word_spans(text), [alphabet])

    return doubt


@pytest.mark.parametrize("text", ["我的卡丢了", "Где моя карта?", "カードをなくした", "أين بطاقتي"])
def test_a_script_is_read_only_by_a_model_that_learnt_it(doubt, text):
    assert isinstance(doubt(text), Unreadable)
    assert doubt(text, "zh") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("👎👎", Unreadable(("👎",), spans=((0, 1), (1, 2)))),
        ("just great 😡", Unreadable(("😡",), spans=((11, 12),))),
        ("ok", NoContent()),
        ("???", NoContent()),
        ("N/A 12345", NoContent()),
        ("Hi, thank you!", NoContent()),
        ("refund", None),
        ("My café in 北京 charged me twice at 30°C 😡 for a small tea", None),
    ],
)
def test_what_is_too_little_to_go_by(doubt, text, expected):
    assert doubt(text) == expected


def test_chinese_has_its_fillers_too(doubt):
    assert [doubt(text, "zh") for text in ("好的，谢谢", "退款")] == [NoContent(), None]


@given(st.text(st.characters(categories=["P", "N", "Z", "So"]), min_size=1))
def test_a_text_without_letters_is_never_legible(doubt, text):
    assert doubt(text) is not None


def listed_by_group(sizes, listed, seed):
    """Each group's mean chance of being listed, with eight examples in each of the first few."""
    draw, groups = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    points = normalize(2 * np.eye(16)[groups] + draw.normal(0, 0.3, (len(groups), 16)))
    places = np.arange(len(groups))
    examples = (places - np.searchsorted(groups, groups) < 8) & (groups < listed)
    index = NeighbourIndex(points, places)
    graph = index.graph()
    similarities = index.similarity(points, graph)
    none = np.zeros_like(examples)
    known = Known(groups % listed, examples, none, none, np.zeros_like(groups))
    novelty = Novelty.of(graph, points, similarities, known)
    return np.bincount(groups, novelty.judge(graph, similarities).cautious) / sizes


@pytest.mark.parametrize("seed", range(3))
def test_only_a_group_without_examples_is_doubted(seed):
    chances = listed_by_group([150] * 5, 4, seed)
    assert chances[:4].mean() > 0.8
    assert chances[4] < 0.2
    assert listed_by_group([150] * 5, 5, seed).min() > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_common_label_is_not_doubted_for_having_no_more_examples_than_a_rare_one(seed):
    assert listed_by_group([600, 200, 100, 50, 30], 5, seed).min() > 0.8


def test_a_model_for_english_does_not_read_another_language_in_the_same_letters(models):
    alphabets = [Alphabet.warm(models, DEFAULT_ENCODERS["en"])]
    texts = "¿Por qué me cobraron dos veces?", "Why was I charged twice?", "pin", "café bill"
    doubts = [illegible(text, word_spans(text), alphabets, only_english=True) for text in texts]
    assert [type(doubt) for doubt in doubts] == [Unreadable, *[type(None)] * 3]
