"""Paragraphs against a rubric. Model-written and model-labelled."""

import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_shared.evidence.grading import EarnedBy, PointMissed
from fewmark_shared.explanations import explain
from fewmark_shared.records import HumanMark, Point, Question
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.sentences import passages, sentences_of

RUBRIC = {
    "sun": "The sun heats the sea, and water evaporates.",
    "cloud": "The vapour cools and condenses into clouds.",
    "rain": "Drops fall as rain or snow.",
    "river": "Rivers carry the water back to the ocean.",
}
QUESTION = Question(
    "q", "Describe the water cycle.", tuple(Point(n, (r,), 1) for n, r in RUBRIC.items())
)
RIGHT = {
    "sun": [
        "Heat from the sun makes the sea evaporate.",
        "Sea water evaporates in the sunshine.",
        "The sun warms it until it evaporates.",
    ],
    "cloud": [
        "High up it condenses and forms clouds.",
        "Clouds form as the vapour cools.",
        "The cold vapour condenses to a cloud.",
    ],
    "rain": [
        "Then it falls as rain.",
        "Heavy drops come down as rain or snow.",
        "Later the rain falls on the land.",
    ],
    "river": [
        "Rivers take it back to the ocean.",
        "It flows down rivers to the ocean again.",
        "Streams and rivers return it to the ocean.",
    ],
}
IDLE = [
    "We did this in class.",
    "Fish live in lakes.",
    "People need to drink.",
    "It is a big topic.",
    "Taps are useful at home.",
]


def paragraphs(count):
    """Each text, with the sentence that earns each point, or None."""
    dice, found = random.Random(0), {}
    while len(found) < count:
        earning = [dice.choice(own) if dice.random() < 0.6 else None for own in RIGHT.values()]
        sentences = [*filter(None, earning), *dice.sample(IDLE, 2)]
        found[" ".join(dice.sample(sentences, len(sentences)))] = earning
    return found


def by_point(earning):
    return tuple(float(sentence is not None) for sentence in earning)


@pytest.fixture(scope="module")
def rubric(sit):
    answers = list(paragraphs(130).items())
    samples = {text: HumanMark(sum(by_point(own)), by_point(own)) for text, own in answers[:50]}
    return sit(QUESTION, samples, dict(answers[50:])), dict(answers[50:])


def test_paragraphs_are_marked_point_by_point_and_most_need_no_review(rubric):
    sitting, rest = rubric
    assert GraderState.of(sitting.artifact).sentences.learnt_from
    marks = sitting.marks(rest)
    assert [mark.points for mark in marks] == [*map(by_point, rest.values())]
    assert sum(mark.review for mark in marks) < len(marks) / 2
    for mark, text in zip(marks, sitting.training_set.batch, strict=True):
        of_fit = sitting.fitted.results[text]
        assert (mark.points, mark.review) == (of_fit.points, of_fit.review)
        assert mark.confidence == pytest.approx(of_fit.confidence, abs=0.01)


def test_feedback_quotes_what_earned_each_point_and_names_those_missed(rubric):
    sitting, rest = rubric
    for (text, earning), mark in zip(rest.items(), sitting.marks(rest), strict=True):
        met = {name: sentence for name, sentence in zip(RUBRIC, earning, strict=True) if sentence}
        quotes = [fact for fact in mark.evidence if isinstance(fact, EarnedBy)]
        assert {fact.point: text[slice(*fact.spans[0])] for fact in quotes} == met
        missed = {f.point: f.expected for f in mark.evidence if isinstance(f, PointMissed)}
        assert missed == {name: key for name, key in RUBRIC.items() if name not in met}
        feedback = explain(mark.evidence, "en", for_student=True)
        assert all(sentence in feedback for sentence in met.values()) and "”, “" not in feedback


def test_a_sentence_that_only_names_the_topic_is_not_quoted(sit):
    key = {
        "kills": "The antibiotic kills the bacteria that are not resistant.",
        "breed": "The resistant bacteria survive and reproduce.",
        "inherit": "The resistance gene is passed on to the offspring.",
    }
    question = Question("q", "", tuple(Point(name, (text,), 1) for name, text in key.items()))
    said = [
        "The antibiotic kills the non-resistant ones.",
        "The survivors reproduce quickly.",
        "The new bacteria inherit the resistance.",
    ]
    every, first = " ".join(said), said[0]
    sitting = sit(question, {every: 3, first: 3})
    quotes = {f.point: f.quote for f in sitting.mark(every).evidence if isinstance(f, EarnedBy)}
    assert quotes["kills"] == said[0] and quotes["breed"] == said[1]
    assert [f.point for f in sitting.mark(first).evidence if isinstance(f, EarnedBy)] == ["kills"]


def test_a_copy_of_a_sample_has_reasons_unless_its_points_are_a_guess(sit):
    sun, rain = RIGHT["sun"][0], RIGHT["rain"][0]
    sitting = sit(QUESTION, {sun: HumanMark(1, (1, 0, 0, 0)), rain: 1, IDLE[0]: 0})
    told = [
        explain(m.evidence, "en", for_student=True) for m in sitting.marks([sun, IDLE[0], rain])
    ]
    assert sun in told[0] and [text.count("is missed") for text in told] == [3, 4, 0]


def test_a_point_that_its_nearest_sentence_does_not_show_is_learnt_from_the_whole(sit):
    """The second point's reference draws none of the sentences that earn it."""
    points = (Point("cycle", (RUBRIC["rain"],), 1), Point("effort", (" ".join(IDLE[::3]),), 1))
    dice, samples = random.Random(0), {}
    for _ in range(60):
        has_river = dice.randrange(2)
        sentences = [dice.choice(RIGHT["rain"]), *IDLE[::3], *RIGHT["river"][:has_river]]
        samples[" ".join(dice.sample(sentences, len(sentences)))] = HumanMark(
            1 + has_river, (1, has_river)
        )
    sitting = sit(Question("q", "", points), samples)
    assert not GraderState.of(sitting.artifact).sentences.learnt_from
    without = " ".join([*IDLE[::3], "After that it falls as rain."])
    marks = sitting.marks([without, f"{without} {RIGHT['river'][0]}"])
    assert [mark.points[1] for mark in marks] == [0, 1]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is 3.5 m, e.g. a car.", "Why?", "No idea"],
        ["太阳把海里的水晒热了以后蒸发，", "水蒸气遇冷液化成云。", "下雨，成河"],
    ],
)
def test_sentences_end_at_stops_and_at_the_commas_of_long_chinese_ones(sentences):
    text = (" " if sentences[0].isascii() else "").join(sentences)
    assert [text[slice(*span)] for span in sentences_of(text)] == sentences


@given(st.text("ab水。，.; \n", max_size=400), st.integers(0, 99))
def test_every_word_is_in_one_sentence_and_every_sentence_in_a_passage(text, seed):
    spans = sentences_of(text)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    said = [text[slice(*span)] for span in spans]
    assert [*filter(str.isalnum, "".join(said))] == [*filter(str.isalnum, text)]
    vectors = np.random.default_rng(seed).normal(size=(len(spans) + 2, 4)) / 4
    found = passages(text, spans, vectors[2:], [vectors[:1], vectors[1:2]])
    assert all(any(sentence in passage.text for passage in found) for sentence in said)
