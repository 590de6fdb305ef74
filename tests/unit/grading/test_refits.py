"""What a worker keeps between fits changes no mark."""

import copy

import pytest
from msgspec.structs import replace

from fewmark_shared.records import Point, Question
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.keys import AnswerKey
from fewmark_worker.runtime.lru import LruCache

SUM = Question("q", "What is 6 times 7?", (Point("", ("42",), 1),))


def keeping(models, budget):
    other = copy.copy(models)
    other.parses = LruCache(budget)
    return other


@pytest.mark.parametrize(("language", "budget"), [("en", 2**24), ("zh", 2**24), ("en", 50_000)])
def test_a_refit_marks_as_a_first_fit_does(models, sit, exams, taught, language, budget):
    exam, warm = exams[language], keeping(models, budget)
    other_key = replace(exam.question, points=(Point("", (min(exam.rest),), 2),))
    sit(other_key, {}, exam.answers, models=warm)
    sit(exam.question, dict([*exam.rest.items()][::4]), exam.answers, models=warm)
    again = sit(exam.question, exam.samples, exam.rest, models=warm)
    assert again.fitted.results == taught[language].fitted.results
    assert again.fitted.picks == taught[language].fitted.picks
    assert again.marks(exam.answers) == taught[language].marks(exam.answers)


def test_a_parse_is_kept_for_its_own_key_while_it_fits(models):
    warm, corrected = keeping(models, 50_000), replace(SUM, points=(Point("", ("48",), 1),))

    def parse(question, text):
        return AnswerParser(AnswerKey(question), "en", warm).parse(text)

    first = parse(SUM, "42")
    assert parse(SUM, "42") is first
    assert [parse(key, "42").checks[0].share for key in (SUM, corrected)] == [1, 0]
    with warm.uncached():
        assert parse(SUM, "42") is not first
    for number in range(100, 200):
        parse(SUM, str(number))
    assert parse(SUM, "42") is not first
