import random
from pathlib import Path

import msgspec
import pytest

from fewmark_shared.errors import InputError
from fewmark_shared.evidence import classification as said
from fewmark_shared.evidence.general import Blank, Cut
from fewmark_shared.explanations import explain
from fewmark_shared.options import Options
from fewmark_shared.records import Label, Labelling, LabelSet, Text
from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification import mixture
from fewmark_worker.classification.mixture.features import resumable
from fewmark_worker.classification.mixture.features.views import EncoderView
from fewmark_worker.method import Context
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS
from tests.support.topics import LABELS, THINGS, TRUTH, accuracy, kinds


def test_names_alone_are_enough_and_a_stored_version_gives_the_same_for_one_text(fit):
    fitted, apply = fit()
    assert accuracy(fitted.results, TRUTH) > 0.97
    for text in list(TRUTH)[::20]:
        (alone,), in_batch = apply(text), fitted.results[text]
        assert (alone.label, kinds(alone)) == (in_batch.label, kinds(in_batch))
        assert alone.confidence == pytest.approx(in_batch.confidence, abs=0.02)
        assert msgspec.json.decode(msgspec.json.encode(alone), type=Labelling) == alone


def test_labels_need_not_be_equally_common(fit):
    rare = [text for text, label in TRUTH.items() if label != "food"][::20]
    skewed = {text: label for text, label in TRUTH.items() if label == "food" or text in rare}
    assert accuracy(fit(skewed)[0].results, skewed) > 0.9


@pytest.mark.parametrize("batch", [[], [Text("a bowl of hot soup")], [Text(" ")], [Text("!")]])
def test_a_batch_of_one_text_or_none_still_makes_a_model(fit, batch):
    results = fit(batch)[1](Text("a bowl of hot soup"), Text("the lion hunts"))
    assert [result.label for result in results] == ["food", "animals"]


def test_blank_and_cut_texts_go_to_review(fit):
    blank, long = fit(max_error=0.9)[1](Text("\n"), Text("pizza " * 700))
    assert (blank.review, blank.evidence) == (True, (Blank(),))
    assert (long.label, long.review, long.evidence[-1]) == ("food", True, Cut())


def test_texts_that_cannot_be_read_or_are_like_no_other_go_to_review(fit):
    _, apply = fit(examples=dict(list(TRUTH.items())[::5]), max_error=0.9)
    doubts = {
        "пицца и суп": said.Unreadable,
        "ok": said.NoContent,
        "Please reset my password": said.UnlikeAnyText,
    }
    results = apply(*map(Text, doubts))
    assert [type(result.evidence[-1]) for result in results] == list(doubts.values())
    assert all(result.review and result.confidence <= 0.5 for result in results)
    assert not apply(Text("soup with cheese"))[0].review


def test_a_version_of_the_first_release_applies_and_reviews_what_it_cannot_read(models):
    """Release 0.1.0 made the file, from two examples a label, and gave these results with it."""
    stored = Artifact.from_bytes(Path(__file__).with_name("format_1.safetensors").read_bytes())
    model = mixture.load(stored, Context(Options(), models.without_int8()))
    texts = ["noodles and salad", "a hockey game", "a cello concert", "суп с сыром"]
    *known, foreign = model.apply(LabelSet(tuple(map(Label, "ABC"))), [*map(Text, texts)])
    assert [result.label for result in known] == ["A", "B", "C"]
    assert [r.confidence for r in known] == pytest.approx([0.763, 0.782, 0.772], abs=0.01)
    assert isinstance(foreign.evidence[-1], said.Unreadable)


def test_a_description_or_words_give_meaning_to_a_code(fit):
    labels = LabelSet((Label("A", description="Things to eat"), Label("B", words=("animals",))))
    results = fit([], labels=labels)[1](Text("pizza"), Text("tiger"))
    assert [result.label for result in results] == ["A", "B"]


def test_bare_codes_without_examples_are_all_reviewed(fit):
    fitted, _ = fit(labels=LabelSet(tuple(Label(f"class {n}") for n in range(4))))
    assert all(result.review for result in fitted.results.values())
    assert max(r.confidence for r in fitted.results.values()) == pytest.approx(0.25, abs=0.005)


def test_examples_overrule_misleading_names_and_explanations_then_leave_the_names_out(fit):
    renamed = dict(zip(THINGS, [*THINGS][1:] + [*THINGS][:1], strict=True))
    truth = {text: renamed[label] for text, label in TRUTH.items()}
    fitted, _ = fit(examples=dict(list(truth.items())[::7]))
    assert accuracy(fitted.results, truth) > 0.95
    assert not any(said.LikeLabel in kinds(result) for result in fitted.results.values())


def test_examples_that_contradict_each_other_lower_the_confidence(fit):
    sound = dict(list(TRUTH.items())[::2])
    chance = random.Random(0)
    noisy = {text: chance.choice([*THINGS]) for text in sound}
    automatic = [
        sum(not result.review for result in fit(examples=examples)[0].results.values())
        for examples in (sound, noisy)
    ]
    assert automatic[0] > 0.8 * len(TRUTH)
    assert automatic[1] < 0.1 * len(TRUTH)


def test_an_explanation_gives_the_telling_words_and_examples_that_no_student_sees(fit):
    examples = dict(list(TRUTH.items())[::20])
    fitted, apply = fit(examples=examples)
    text = Text("Tiger beside the wolf")
    (result,) = apply(text)
    words, nearest = result.evidence[1:3]
    assert set(words.words) == {"Tiger", "wolf"}
    assert words.words == tuple(text.text[start:end] for start, end in words.spans)
    assert {examples[Text(shown)] for shown in nearest.texts} == {"animals"}
    assert nearest.ids[0] not in explain(result.evidence, "en", for_student=True)
    assert len(fitted.held_out) == len(examples)


def test_context_settles_which_concept_of_an_entity_is_meant(fit):
    pairs = [("Jaguar", "mammal"), ("Jaguar", "automobile")]
    pairs += [(thing, "mammal") for thing in THINGS["animals"]]
    pairs += [(thing, "automobile") for thing in THINGS["vehicles"]]
    _, apply = fit(pairs=pairs)
    texts = Text("Jaguar hunts prey in the jungle"), Text("Jaguar with a diesel engine")
    cat, car = apply(*texts)
    assert [(r.label, r.concept) for r in (cat, car)] == [
        ("animals", "mammal"),
        ("vehicles", "automobile"),
    ]
    assert said.ConceptFromContext in kinds(cat)
    plain, told = apply(Text("a red Zorblat"), Text("a red Zorblat", "Zorblat", "automobile"))
    assert (told.label, told.entity, told.concept) == ("vehicles", "Zorblat", "automobile")
    assert said.ConceptFromColumn in kinds(told)
    assert plain.label != "vehicles" or plain.confidence < told.confidence


def test_a_base_version_hands_on_its_examples(fit):
    labels = LabelSet((Label("1"), Label("2")))
    base, _ = fit([], {Text("pizza"): "1", Text("soup"): "1"}, labels)
    fitted, apply = fit([], {Text("tiger"): "2"}, labels, base.artifact)
    assert [result.label for result in apply(Text("hot soup"), Text("a tiger"))] == ["1", "2"]
    assert list(fitted.held_out) == ["id tiger"]


def test_the_quick_model_settles_clear_new_texts_unless_told_not_to(fit, tiny):
    chance = random.Random(0)
    words = {"甲": ["足球", "篮球", "比赛", "冠军"], "乙": ["股票", "基金", "银行", "利率"]}
    truth = {
        Text("".join(chance.choices(own, k=7))): label
        for _ in range(1300)
        for label, own in words.items()
    }
    config = {
        "batch": list(truth)[:2100],
        "examples": dict(list(truth.items())[:20]),
        "labels": LabelSet(tuple(map(Label, words))),
        "encoder": tiny,
        "lm": tiny,
    }
    new, learnt, unclear = list(truth)[2100:], list(truth)[30], Text("今天天气")
    _, apply = fit(**config)
    results = dict(zip(new, apply(*new), strict=True))
    assert accuracy(results, {text: truth[text] for text in new}) > 0.98
    assert kinds(results[new[0]]) == {said.TellingWords, said.QuickModel}
    assert apply(new[0]) == [results[new[0]]]
    own_concept = Text(new[0].text, "足球", "运动")
    assert not any(said.QuickModel in kinds(r) for r in apply(learnt, unclear, own_concept))
    partly_known = Text("足球😡"), Text("足球 не работает"), Text("足球形状的蛋糕怎么做")
    assert not any(said.QuickModel in kinds(r) for r in apply(*partly_known))
    assert said.QuickModel not in kinds(fit(**config, full=True)[1](new[0])[0])


def test_one_label_is_refused(fit):
    with pytest.raises(InputError, match="at least two labels"):
        fit(labels=LabelSet((Label("food"),)))


def test_a_fit_that_gives_way_at_every_step_encodes_each_text_once(models, monkeypatch):
    class Turns:
        kept = None

        def latest(self):
            return self.kept

        def offer(self, checkpoint):
            self.kept = checkpoint()
            raise InterruptedError

    def encode_views(models, views, labels, texts):
        seen.extend(texts)
        return views[0].encode(models, texts, labels[0])

    seen, texts = [], [text.text for text in TRUTH]
    monkeypatch.setattr(resumable, "_TEXTS_A_STEP", 50)
    monkeypatch.setattr(resumable, "encode_views", encode_views)
    view = EncoderView(DEFAULT_ENCODERS["en"], "", "en")
    labels, context = (
        view.label_vectors(models, LABELS.labels),
        Context(Options(), models, checkpoints=Turns()),
    )
    for some in [texts[::-1], *[texts] * 4]:
        with pytest.raises(InterruptedError):
            resumable.encode_resumably([view], [labels], some, context)
    found = resumable.encode_resumably([view], [labels], texts, context)
    assert seen == texts[::-1][:50] + texts
    assert found.fits[0] == pytest.approx(view.encode(models, texts, labels).fits[0], abs=5e-3)
