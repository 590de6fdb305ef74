"""Texts that fit no label or several, other languages, emoji, and what to ask a person or judge."""

import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_shared.evidence import classification as said
from fewmark_shared.explanations import explain
from fewmark_shared.options import Options
from fewmark_shared.records import HumanLabel, Label, LabelSet, Text
from fewmark_worker.classification import mixture
from fewmark_worker.classification.core import languages
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.rows import PoolRows
from fewmark_worker.method import Context, Sample, TrainingSet
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS
from tests.support.topics import LABELS, THINGS, TRUTH, accuracy, kinds

THREE = LabelSet(LABELS.labels[:3])
LISTED = {text: label for text, label in list(TRUTH.items())[::4] if label != "music"}
MUSIC = [text for text, label in TRUTH.items() if label == "music"]


def test_a_kind_that_is_not_listed_gets_no_label_and_forms_a_group(fit):
    fitted, apply = fit(examples=LISTED, labels=THREE)
    truth = {text: "" if label == "music" else label for text, label in TRUTH.items()}
    assert accuracy(fitted.results, truth) > 0.95
    automatic = {text: truth[text] for text in truth if not fitted.results[text].review}
    assert len(automatic) > 0.6 * len(truth)
    assert accuracy(fitted.results, automatic) == 1
    (new,) = apply(Text("a violin and a cello"))
    assert (new.label, type(new.evidence[0])) == ("", said.FitsNoLabel)
    assert new.evidence[1].number == 1
    assert set(new.evidence[1].words) <= set(THINGS["music"])


def test_nothing_loses_its_label_where_every_kind_is_listed(fit):
    results = fit(examples=dict(list(TRUTH.items())[::4]))[0].results
    assert accuracy(results, TRUTH) == 1


@pytest.mark.parametrize("name", ["Other", "其他", ""])
def test_other_or_none_catches_a_kind_though_its_examples_are_unlike_it(fit, name):
    labels = LabelSet((*THREE.labels, Label(name))) if name else THREE
    odd = dict.fromkeys(map(Text, ["please reset my password", "rain is due on Friday"]), name)
    fitted, apply = fit(examples=LISTED | odd, labels=labels)
    truth = {text: name if label == "music" else label for text, label in TRUTH.items()}
    assert accuracy(fitted.results, truth) > 0.95
    assert apply(Text("reset my password"))[0].label == name


def test_a_few_texts_marked_as_none_make_their_kind_automatic(fit):
    results = fit(examples=LISTED | dict.fromkeys(MUSIC[::5], ""), labels=THREE)[0].results
    assert sum((results[text].label, results[text].review) == ("", False) for text in MUSIC) > 20


def test_the_picks_lift_a_job_with_few_labels_out_of_review(fit):
    truth = {text: label for text, label in TRUTH.items() if label != "music"}
    examples = dict(list(truth.items())[::20])
    first, _ = fit(truth, examples, THREE)
    assert all(result.review for result in first.results.values())
    assert len(set(first.picks)) == len(truth) - len(examples)
    picked = {text: truth[text] for text in first.picks[:9]}
    assert min(Counter(picked.values())[label.name] for label in THREE.labels) >= 2
    results = fit(truth, examples | picked, THREE)[0].results
    automatic = {text: truth[text] for text in truth if not results[text].review}
    assert len(automatic) > 0.6 * len(truth)
    assert accuracy(results, automatic) == 1


def test_a_judge_counts_as_far_as_it_agrees_with_the_examples(fit):
    """The labels cut across the topics, which four examples cannot show."""
    labels, chance = LabelSet((Label("1"), Label("2"))), random.Random(0)
    truth = {t: "12"[label in ("food", "vehicles")] for t, label in TRUTH.items()}
    examples = dict(list(truth.items())[:80:8])
    asked = [*examples, *list(truth)[1::3]]

    def with_judge(judged):
        return accuracy(fit(truth, examples, labels, judged=judged)[0].results, truth)

    assert with_judge({text: truth[text] for text in asked}) > 0.95 > with_judge({})
    sound = dict(list(TRUTH.items())[::10])
    noise = {text: chance.choice([*THINGS]) for text in TRUTH}
    assert accuracy(fit(examples=sound, judged=noise)[0].results, TRUTH) > 0.95


def test_a_label_that_the_judge_gives_only_by_slips_keeps_most_of_its_texts(fit):
    """It is asked about the hard texts, and those on music are all easy."""
    examples = dict(list(TRUTH.items())[::20])
    asked = [text for text in TRUTH if text not in MUSIC and text not in examples]
    judged = {text: TRUTH[text] if n % 7 else "music" for n, text in enumerate(asked[::2])}
    results = fit(examples=examples, judged=judged | examples)[0].results
    assert accuracy(results, dict.fromkeys(MUSIC, "music")) > 0.7


SEVERAL = LabelSet(LABELS.labels, multi_label=True)
PAIRS = {
    Text(f"{THINGS[first][n % 8]} and {THINGS[second][n // 3]}"): LabelSet.join([first, second])
    for first, second in combinations(THINGS, 2)
    for n in range(24)
}


def test_a_text_gets_each_label_that_fits_with_a_reason_for_each(fit):
    truth = TRUTH | PAIRS
    fitted, apply = fit(truth, dict(list(truth.items())[::5]), SEVERAL)
    assert accuracy(fitted.results, truth) > 0.9
    automatic = {text: truth[text] for text in truth if not fitted.results[text].review}
    assert len(automatic) > 0.5 * len(truth)
    assert accuracy(fitted.results, automatic) > 0.95
    both, neither, again = apply(Text("a tiger eats pizza"), Text("see you on Friday"), MUSIC[1])
    assert (both.label, neither.label) == ("animals|food", "")
    assert {fact.label: fact.words[0] for fact in both.evidence[:2]} == {
        "animals": "tiger",
        "food": "pizza",
    }
    assert "None of the labels" in explain(neither.evidence, "en")
    assert again.confidence == pytest.approx(fitted.results[MUSIC[1]].confidence, abs=0.02)
    assert len(fitted.held_out) == len(truth) // 5 + 1


@pytest.mark.parametrize("batch", [[], list(PAIRS)])
def test_several_labels_by_their_names_alone_are_all_reviewed(fit, batch):
    (result,) = fit(batch, labels=SEVERAL)[1](Text("food for animals"))
    assert result.review
    assert said.UnsureLabels in kinds(result)
    assert set(SEVERAL.split(result.label)) <= {"animals", "food"}


def test_a_mixed_batch_gets_the_multilingual_encoder_and_one_stray_text_does_not(fit):
    spanish = {
        Text("Quiero una sopa caliente con pan y queso"): "food",
        Text("El caballo corre detrás de los lobos"): "animals",
        Text("Поезд и автобус опять опоздали"): "vehicles",
        Text("她每天晚上都弹钢琴"): "music",
    }
    fitted, _ = fit([*list(TRUTH)[::8], *spanish], encoder=None)
    assert [model.name for model in fitted.pretrained] == [DEFAULT_ENCODERS["zh"].name]
    assert accuracy(fitted.results, spanish) == 1
    assert not any(said.Unreadable in kinds(result) for result in fitted.results.values())
    texts = [text.text for text in [*TRUTH, *spanish]]
    assert not languages.needs_multilingual(texts, [*THINGS], "en")
    assert languages.needs_multilingual(texts, ["食物", "动物"], "en")


def test_emoji_are_read_as_their_names(fit):
    results = fit()[1](*map(Text, ["🍕🧀", "🐯", "🎸🎹", "🚌"]))
    assert [result.label for result in results] == ["food", "animals", "music", "vehicles"]
    assert not any(said.Unreadable in kinds(result) for result in results)
    assert languages.emoji_in_words("物流👎", "zh").split() == ["物流", "拇指向下"]


@given(st.text(st.characters(categories=["L", "N", "Z"])), st.sampled_from(["en", "zh"]))
def test_a_text_without_emoji_is_read_as_it_is(text, language):
    text = text.replace("ℹ", "")  # The one letter that is also an emoji.
    assert languages.emoji_in_words(text, language) == text


@pytest.mark.parametrize(
    ("words", "full", "pooled"), [(30, False, 2000), (30, True, 4000), (9, False, 4000)]
)
def test_only_a_large_batch_of_longer_texts_has_a_lean_pool(words, full, pooled):
    batch = {Text(f"{n}{' word' * words}"): 1 for n in range(5000)}
    samples = [Sample("1", Text("soup"), HumanLabel("food"))]
    rows = PoolRows.of(TrainingSet(LABELS, samples, batch, len(batch)), None, 0, full=full)
    assert (len(rows.counts), rows.lean) == (pooled, pooled == 2000)


def test_a_judge_is_asked_about_random_texts_after_the_picks(models, monkeypatch):
    monkeypatch.setattr(constants, "MOST_PICKS", 5)
    training_set = TrainingSet(LABELS, [], dict.fromkeys(TRUTH, 1), len(TRUTH))
    context = Context(Options(encoder=DEFAULT_ENCODERS["en"]), models)
    asked = [Text(prompt.text) for prompt in mixture.screen(training_set, [], None, context)]
    assert asked[:5] == mixture.fit([training_set], context)[0].picks
    assert sorted(asked) == sorted(TRUTH)
