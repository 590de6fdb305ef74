import msgspec
import numpy as np
import pytest

from fewmark_shared.errors import InputError, JobError
from fewmark_shared.evidence import classification as said
from fewmark_shared.evidence.general import Blank, Cut
from fewmark_shared.explanations import explain
from fewmark_shared.options import Options
from fewmark_shared.records import HumanLabel, Label, Labelling, LabelSet, Text
from fewmark_worker.artifacts import Artifact, unpack
from fewmark_worker.classification import prompting
from fewmark_worker.classification.prompting.model import METHOD, PromptState
from fewmark_worker.classification.prompting.variants import VARIANTS
from fewmark_worker.method import Context, Sample, TrainingSet

LABELS = LabelSet((Label("体育"), Label("娱乐"), Label("房地产")))
EXAMPLES = {
    Text("李娜夺得网球冠军", "李娜", "运动员"): "体育",
    Text("姚明投篮得分"): "体育",
    Text("李娜发布新歌", "李娜", "歌手"): "娱乐",
    Text("王菲开演唱会"): "娱乐",
    Text("万科楼盘降价"): "房地产",
    Text("二手房成交量上升"): "房地产",
}
BATCH = [Text("姚明和王菲见面"), Text("李娜来了"), Text("今天下雨"), Text("万科开盘")]
PAIRS = [
    ("李娜", "运动员"),
    ("李娜", "歌手"),
    ("姚明", "运动员"),
    ("王菲", "歌手"),
    ("万科", "公司"),
]


@pytest.fixture
def fit(models, tiny):
    def fit(method, examples=(), labels=LABELS, batch=BATCH, base=None, **options):
        options = Options(method=method, lm=tiny, **{"knowledge": "stars", **options})
        exact = models.without_int8()  # In int8, a fit leaves its close calls to `apply`.
        context = Context(options, exact, {"": base} if base else {}, knowledge=lambda: iter(PAIRS))
        samples = [Sample(t.text, t, HumanLabel(examples[t])) for t in examples]
        training_set = TrainingSet(labels, samples, dict.fromkeys(batch, 1), len(batch))
        (fitted,) = prompting.fit([training_set], context)
        model = prompting.load(fitted.artifact, context)
        return fitted, lambda *texts: model.apply(labels, texts)

    return fit


@pytest.mark.parametrize("method", VARIANTS)
def test_fine_tuning_learns_the_examples_and_the_version_gives_the_fits_results(fit, method):
    # WARP cannot change the network, whose weights here are random.
    epochs = 200 if method == "warp" else 40
    fitted, apply = fit(method, EXAMPLES, epochs=epochs, learning_rate=0.02)
    assert [result.label for result in apply(*EXAMPLES)] == list(EXAMPLES.values())
    assert set(fitted.held_out) == {text.text for text in EXAMPLES}
    for text in BATCH:
        (alone,) = apply(text)
        assert alone.label == fitted.results[text].label
        assert alone.confidence == pytest.approx(fitted.results[text].confidence, abs=0.03)
        assert msgspec.json.decode(msgspec.json.encode(alone), type=Labelling) == alone
        assert f"[{alone.label}]" in explain(alone.evidence, "zh")


@pytest.mark.parametrize("method", VARIANTS)
@pytest.mark.parametrize("batch", [[], [Text("Apple sells phones")]])
def test_without_examples_nothing_is_automatic_and_bad_rows_say_why(fit, method, batch):
    _, apply = fit(method, batch=batch, knowledge=None)
    plain, blank, long = apply(Text("李娜 [MASK] 来了"), Text(" "), Text("李娜" * 600))
    assert plain.review
    assert blank.evidence == (Blank(),)
    assert Cut() in long.evidence
    assert Cut() not in plain.evidence


@pytest.mark.parametrize("method", ["dpmt", "ipmt"])
def test_multi_task_methods_learn_to_tell_an_entitys_concept_by_its_context(fit, method):
    _, apply = fit(method, EXAMPLES, epochs=60, learning_rate=0.02)
    results = apply(Text("李娜夺得网球冠军"), Text("李娜发布新歌"))
    assert [(r.entity, r.concept) for r in results] == [("李娜", "运动员"), ("李娜", "歌手")]


def test_ptckt_says_where_each_concept_came_from(fit):
    _, apply = fit("ptckt")
    texts = Text("她来了", "她", "作家"), BATCH[0], BATCH[1], Text("《猎刃》来了"), BATCH[2]
    column, several, ambiguous, probed, none = results = apply(*texts)
    assert [[type(fact) for fact in result.evidence[:-1]] for result in results] == [
        [said.ConceptFromColumn],
        [said.ConceptFromKnowledge, said.ConceptFromKnowledge],
        [said.ConceptFromContext],
        [said.ConceptProbed],
        [],
    ]
    assert "姚明是运动员，王菲是歌手，" in several.evidence[-1].prompt
    assert f"李娜是{ambiguous.concept}，" in ambiguous.evidence[-1].prompt
    assert (column.concept, probed.entity, none.entity) == ("作家", "猎刃", "")


def test_ptc_names_no_entity_as_it_used_none(fit):
    (result,) = fit("ptc")[1](BATCH[0])
    assert (result.entity, [type(fact) for fact in result.evidence]) == ("", [said.FilledPrompt])


def test_warp_leaves_the_network_alone(fit):
    artifacts = (fit("warp", examples)[0].artifact for examples in ({}, EXAMPLES))
    before, after = (unpack(METHOD, artifact, PromptState).weights for artifact in artifacts)
    assert not after.network
    assert not np.allclose(before.head["soft"], after.head["soft"])


@pytest.mark.parametrize("method", ["dpmt", "warp"])
def test_a_version_in_the_first_releases_format_applies(fit, models, method):
    fitted, apply = fit(method, EXAMPLES, epochs=5, learning_rate=0.02)
    state = unpack(METHOD, fitted.artifact, PromptState)
    weights = state.weights
    meta = {"design": state.config, "lora_rank": weights.lora_rank}
    meta |= {"curve": state.curve, "threshold": state.threshold}
    arrays = {f"network.{name}": array for name, array in weights.network.items()} | weights.head
    context = Context(Options(), models.without_int8(), knowledge=lambda: iter(PAIRS))
    old = prompting.load(Artifact(msgspec.json.encode(meta), arrays), context)
    assert old.apply(LABELS, BATCH) == apply(*BATCH)


def test_a_cancelled_fit_leaves_the_warm_network_as_it_was(models, tiny, lm):
    def cancel(_share):
        raise JobError("cancelled")

    samples = [Sample(text.text, text, HumanLabel(label)) for text, label in EXAMPLES.items()]
    context = Context(Options(method="warp", lm=tiny), models, progress=cancel)
    with pytest.raises(JobError):
        prompting.fit([TrainingSet(LABELS, samples, {}, 0)], context)
    assert not lm.network.training


@pytest.mark.parametrize("lora_rank", [0, 4])
def test_a_base_version_keeps_what_it_learnt(fit, lora_rank):
    base, _ = fit("ptc", EXAMPLES, epochs=80, learning_rate=0.01, lora_rank=lora_rank)
    _, apply = fit("ptc", dict(list(EXAMPLES.items())[:1]), base=base.artifact, learning_rate=1e-5)
    assert [result.label for result in apply(*EXAMPLES)] == list(EXAMPLES.values())
    with pytest.raises(InputError, match="base version is ptc"):
        fit("dpmt", base=base.artifact)


def test_held_out_examples_can_earn_automatic_results(fit):
    rows = {
        Text(f"{word}{n}"): label
        for word, label in [("球", "体育"), ("歌", "娱乐")]
        for n in range(300)
    }
    fitted, apply = fit("ptc", rows, batch=[], epochs=2, learning_rate=0.01)
    assert 100 < len(fitted.held_out) < len(rows) / 4
    assert [(r.label, r.review) for r in apply(Text("球7"), Text("歌7"))] == [
        ("体育", False),
        ("娱乐", False),
    ]
    foreign, empty = apply(Text("球 мяч"), Text("7?"))
    assert (foreign.review, foreign.evidence[-1].words) == (True, ("мяч",))
    assert (empty.review, empty.evidence[-1]) == (True, said.NoContent())


def test_a_group_of_texts_with_no_example_goes_to_review(fit):
    def texts(words, numbers):
        return [Text(f"{words}{n}") for n in numbers]

    rows = dict.fromkeys(texts("足球比赛", range(40)), "体育")
    rows |= dict.fromkeys(texts("新歌发布", range(40)), "娱乐")
    listed = texts("足球比赛", range(40, 90)) + texts("新歌发布", range(40, 90))
    unlisted = texts("汽车降价", range(40, 90))
    _, apply = fit("ptc", rows, batch=listed + unlisted, learning_rate=0.01, max_error=0.4)
    assert {(r.review, r.evidence[-1]) for r in apply(*unlisted)} == {
        (True, said.FarFromExamples())
    }
    assert sum(not result.review for result in apply(*listed)) > 0.6 * len(listed)


def test_labels_that_the_model_cannot_tell_apart_are_refused(fit):
    with pytest.raises(InputError, match="labels 1 and 2 read the same"):
        fit("ptc", labels=LabelSet((Label("🙂"), Label("🙁"))))
