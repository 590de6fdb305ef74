"""Time the networks on this machine's GPU, or else its CPU, against plain transformers loops.

It needs no server, data or download. The models have the default ones' shapes and random weights,
and the texts are random characters, so it shows speed and agreement with the loop, not accuracy.
"""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import torch
from transformers import AutoModelForCausalLM, BertConfig, LlamaConfig

from benchmarks.demonstrations import speed
from benchmarks.metrics import show
from benchmarks.speed import peers
from benchmarks.speed.product import timed
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.records import HumanLabel, HumanMark, Label, LabelSet, Point, Question, Text
from fewmark_worker.classification import prompting
from fewmark_worker.classification.prompting.model import PromptModel
from fewmark_worker.grading import demonstrations
from fewmark_worker.method import Context, Sample, TrainingSet
from fewmark_worker.runtime.adapters import warm_network
from fewmark_worker.runtime.device import device, fast_dtype
from fewmark_worker.runtime.encoder import Encoder
from fewmark_worker.runtime.models import Models
from tests.support import random_models

T = TypeVar("T")

_NAMES = ["体育", "财经", "科技", "教育", "娱乐", "游戏", "社会", "家居"]
_LABELS = LabelSet(tuple(map(Label, _NAMES)))
_SMOL_LM = {
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
}
_WARM_UP = 64


def encoding(models: Models, bert: Pretrained, texts: list[str]) -> None:
    ours, seconds = _warm_then_timed(Encoder.warm(models, bert).encode, texts)
    theirs, theirs_took = _warm_then_timed(peers.EncoderLoop(bert.name).encode, texts)
    cosine = float((ours.vectors * theirs.numpy()).sum(1).min())
    show("encoding", _race(len(texts), seconds, theirs_took) | {"least cosine": cosine})


def classifying(models: Models, bert: Pretrained, texts: list[str]) -> None:
    def version(shots: int, seed: int = 0) -> PromptModel:
        context = Context(Options(method="ptc", lm=bert, epochs=1, seed=seed), models)
        examples = zip(texts, _NAMES * shots, strict=False)
        samples = [Sample(text, Text(text), HumanLabel(name)) for text, name in examples]
        (fitted,) = prompting.fit([TrainingSet(_LABELS, samples, {Text(texts[-1]): 1}, 1)], context)
        return prompting.load(fitted.artifact, context)

    def by(*versions: PromptModel) -> Callable[[list[str]], list[str]]:
        return lambda some: [
            result.label
            for turn, each in enumerate(versions)
            for result in each.apply(_LABELS, [*map(Text, some[turn :: len(versions)])])
        ]

    loop = peers.MaskedLoop(bert.name)
    theirs, theirs_took = _warm_then_timed(lambda some: loop.label(some, _NAMES), texts)
    ours, seconds = _warm_then_timed(by(version(0)), texts)
    same = fmean(map(str.__eq__, ours, theirs))
    show("ptc", _race(len(texts), seconds, theirs_took) | {"same label": same})
    _, seconds = _warm_then_timed(by(*(version(1, seed) for seed in range(3))), texts)
    show("ptc, three LoRA versions in turn", _race(len(texts), seconds, theirs_took))


def marking(models: Models, llama: Pretrained, encoder: Pretrained, texts: list[str]) -> None:
    context = Context(Options(lm=llama, encoder=encoder, epochs=0), models)
    question = Question("q", texts[0], (Point("", (texts[1],), 1),))
    samples = [Sample(text, Text(text), HumanMark(n % 2)) for n, text in enumerate(texts[:20])]
    (fitted,) = demonstrations.fit([TrainingSet(question, samples, {}, 0)], context)
    grader = demonstrations.load(fitted.artifact, context)
    network = warm_network(models, AutoModelForCausalLM, llama)
    print("demonstrations")
    speed.compare(grader, network, question, [*map(Text, texts[20:])])


def _warm_then_timed(work: Callable[[list[str]], T], texts: list[str]) -> tuple[T, float]:
    """Each contender returns its results to the host, so the device has finished by then."""
    work(texts[:_WARM_UP])
    return timed(lambda: work(texts))


def _race(texts: int, ours: float, theirs: float) -> dict[str, float]:
    return {"a second": texts / ours, "the loop": texts / theirs, "speed-up": theirs / ours}


def _headlines(count: int) -> list[str]:
    draw = random.Random(0)
    lengths = [round(draw.triangular(8, 32, 20)) for _ in range(count)]
    return ["".join(draw.choices(random_models.COMMON_HAN, k=length)) for length in lengths]


def main() -> None:
    on_gpu = device().type == "cuda"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=20_000 if on_gpu else 640)
    texts, models = _headlines(parser.parse_args().texts), Models()
    name = torch.cuda.get_device_name() if on_gpu else "CPU"
    print(name, "int8" if models.int8 else fast_dtype())
    with tempfile.TemporaryDirectory() as folder:
        bert = random_models.masked_lm(Path(folder, "bert"), BertConfig(), 21_128)
        encoding(models, bert, texts)
        classifying(models, bert, texts)
        llama = random_models.causal_lm(Path(folder, "llama"), LlamaConfig(**_SMOL_LM), 49_152)
        small = random_models.masked_lm(Path(folder, "small"))
        marking(models, llama, small, texts[: 20 + len(texts) // 10])


if __name__ == "__main__":
    main()
