import random
from dataclasses import replace
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewmark_shared.errors import ModelError
from fewmark_shared.explanations import explain
from fewmark_shared.options import Pretrained
from fewmark_shared.records import Point, Question, Text
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading import constants, gaussian
from fewmark_worker.grading.lexical import trainer
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS, Encoder

both_languages = pytest.mark.parametrize("language", ["en", "zh"])


@both_languages
def test_learns_from_samples(exams, taught, language):
    rest = exams[language].rest
    marks = dict(zip(rest, taught[language].marks(rest), strict=True))
    automatic = [text for text in rest if not marks[text].review]
    assert fmean(marks[text].score == rest[text] for text in rest) >= 0.9
    assert len(automatic) >= len(rest) / 3
    assert all(marks[text].score == rest[text] for text in automatic)
    assert taught[language].fitted.pretrained[0].name == DEFAULT_ENCODERS[language].name
    assert taught[language].fitted.pretrained[0].revision


@both_languages
def test_without_samples_it_guesses_for_review(exams, untaught, language):
    exam, sitting = exams[language], untaught[language]
    marks = dict(zip(exam.answers, sitting.marks(exam.answers), strict=True))
    assert all(mark.review for mark in marks.values())
    assert fmean(marks[text].score for text, true in exam.answers.items() if true == 2) > 1.7
    assert fmean(marks[text].score for text, true in exam.answers.items() if true == 0) < 0.3
    verbatim = sitting.mark(exam.question.points[0].references[0])
    assert (verbatim.score, verbatim.review) == (2, False)


@both_languages
def test_the_fits_results_are_what_the_loaded_model_gives_each_text_alone(taught, language):
    sitting = taught[language]
    assert set(sitting.fitted.results) >= set(sitting.training_set.batch)
    for text, result in sitting.fitted.results.items():
        alone = sitting.mark(text.text)
        assert (alone.score, alone.review) == (result.score, result.review)
        assert alone.confidence == pytest.approx(result.confidence, abs=0.01)


def test_a_fit_owes_nothing_to_order_or_to_other_questions(taught):
    sitting = taught["en"]
    training_set = sitting.training_set
    turned = replace(
        training_set,
        samples=training_set.samples[::-1],
        batch=dict(reversed(training_set.batch.items())),
    )
    _, again = gaussian.fit([taught["zh"].training_set, turned], sitting.context)
    assert again.artifact.meta == sitting.artifact.meta
    assert again.results == sitting.fitted.results


def test_explains_by_samples_and_key_words(taught):
    text = "so the heat goes into the spoon"
    reasons = taught["en"].reasons(text)
    samples = {sample.id: sample for sample in taught["en"].training_set.samples}
    nearest = reasons["LikeSamples"]
    assert "heat" in samples[nearest.ids[0]].text.text
    assert nearest.scores == tuple(samples[cited].human.score for cited in nearest.ids)
    assert "heat" in [text[slice(*span)] for span in reasons["SharesWithReference"].spans]
    assert "conductor" in reasons["LacksFromReference"].words
    assert nearest.ids[0] in explain(reasons.values(), "en")
    assert nearest.ids[0] not in explain(reasons.values(), "en", for_student=True)
    feedback = explain(reasons.values(), "en", for_student=True)
    assert f"partly made. The key has: “{taught['en'].question.key}”" in feedback
    assert "“heat”" not in feedback
    assert "“液化”" in explain(taught["zh"].mark("镜片上面有水").evidence, "zh")


def test_a_copy_of_a_sample_gets_its_mark_unless_markers_disagree(sit, exams):
    exam = exams["en"]
    disputed = [("it glows", 1), ("it glows", 1), ("it glows", 0)]
    sitting = sit(exam.question, [*exam.samples.items(), ("Magic does it", 2), *disputed])
    copy, split = sitting.marks([" magic  does it.", "it glows"])
    assert (copy.score, copy.review) == (2, False)
    assert (split.score, split.review) == (1, True)
    assert sitting.fitted.held_out[f"s{len(exam.samples)}"].score < 2
    assert set(sitting.fitted.held_out) == {sample.id for sample in sitting.training_set.samples}


def test_blank_and_cut_answers(taught):
    blank = taught["en"].mark(" \n")
    assert (blank.score, blank.review, list(taught["en"].reasons(""))) == (0, False, ["Blank"])
    long = " ".join(f"the word {n} is here" for n in range(150))
    assert taught["en"].mark(long).review
    assert "Cut" in taught["en"].reasons(long)


@pytest.mark.parametrize("mark", [0, 2])
def test_samples_with_one_mark_are_not_trusted(sit, exams, mark):
    exam = exams["en"]
    samples = {text: true for text, true in exam.samples.items() if true == mark}
    sitting = sit(exam.question, samples, exam.rest)
    assert all(result.review for result in sitting.marks(exam.rest))
    assert "OneMarkOnly" in sitting.reasons(next(iter(exam.rest)))
    other = next(text for text, true in exam.rest.items() if true == 2 - mark)
    assert sitting.mark(other).score != mark or sitting.mark(other).confidence < 0.8


def test_marks_that_owe_nothing_to_the_text_go_to_review(sit, exams):
    exam, dice = exams["en"], random.Random(0)
    sitting = sit(exam.question, {text: dice.randrange(3) for text in exam.rest}, exam.samples)
    assert all(mark.review for mark in sitting.marks(exam.samples))


def test_max_error_moves_the_line(sit, exams):
    exam = exams["en"]
    reviews = [
        sum(
            m.review
            for m in sit(exam.question, exam.samples, exam.rest, max_error=e).marks(exam.rest)
        )
        for e in (0, 0.05, 0.3)
    ]
    assert len(exam.rest) == reviews[0] > reviews[1] > reviews[2]


def test_the_encoder_sees_only_a_large_batchs_doubtful_answers(sit, exams, taught, monkeypatch):
    exam, seen, encode = exams["en"], [], Encoder.encode
    monkeypatch.setattr(constants, "ALL_ENCODED", len(exam.rest) - 1)
    large, full = (sit(exam.question, exam.samples, exam.rest, full=f) for f in (False, True))
    monkeypatch.setattr(Encoder, "encode", lambda self, t: seen.extend(t) or encode(self, t))
    large.marks(exam.rest)
    assert len(exam.rest.keys() & seen) < len(exam.rest) / 2
    for sitting in (full, taught["en"]):
        seen.clear()
        sitting.marks(exam.rest)
        assert exam.rest.keys() <= set(seen)


def test_the_named_encoder_is_used(sit, exams):
    exam, name = exams["en"], DEFAULT_ENCODERS["zh"].name
    sitting = sit(exam.question, exam.samples, encoder=Pretrained(name))
    assert [pretrained.name for pretrained in sitting.fitted.pretrained] == [name]


def test_samples_beyond_the_limit_still_mark_their_copies(sit, exams, monkeypatch):
    monkeypatch.setattr(trainer, "MAX_STUDIED", 12)
    exam = exams["en"]
    sitting = sit(exam.question, exam.answers)
    assert [mark.score for mark in sitting.marks(exam.answers)] == list(exam.answers.values())
    assert len(sitting.fitted.held_out) == len(exam.answers)


def test_with_nothing_to_learn_from(sit):
    sitting = sit(Question("q", "", (Point("", (), 1),)))
    assert sitting.mark("anything").review
    assert "NothingToLearnFrom" in sitting.reasons("anything")


def test_refuses_a_changed_question_and_a_foreign_artifact(taught):
    sitting = taught["en"]
    with pytest.raises(ModelError, match="has changed"):
        sitting.model.apply(Question("q", "", (Point("", ("other",), 2),)), [Text("heat")])
    with pytest.raises(ModelError, match="not made by"):
        gaussian.load(Artifact(b'{"adapter": 1}'), sitting.context)


@settings(max_examples=40)
@given(st.lists(st.text(max_size=40), max_size=3))
def test_any_text_gets_an_allowed_and_explained_mark(taught, texts):
    for mark in taught["en"].marks(texts):
        assert mark.score in (0, 1, 2)
        assert 0 <= mark.confidence <= 1
        assert explain(mark.evidence, "en")
