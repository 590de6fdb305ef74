"""Print Table 2 of the grading paper on eedi_map: accuracy and macro-F1, a mean over questions."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import msgspec
from sklearn.metrics import accuracy_score

from benchmarks.datasets import arguments
from benchmarks.demonstrations.bert import nli_prompt, supervised
from benchmarks.demonstrations.chain_of_thought import chain_of_thought
from benchmarks.demonstrations.exam import PAST_SAMPLES, Marked, Trial, history_and_targets
from benchmarks.metrics import macro_f1, show, trust
from fewmark_shared.options import Options
from fewmark_shared.records import HumanMark, Mark, Question
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading import demonstrations, gaussian
from fewmark_worker.method import Context, Method
from fewmark_worker.runtime.models import Models

_SAMPLES = (50, 0, 20, 100)
_DEMONSTRATIONS = (1, 3, 5)
_PAST_EPOCHS = 1

Marks = Sequence[Sequence[float | Mark]]


@dataclass
class Ours:
    """The paper's method, or an ablation. It pre-trains once for all of its cells."""

    markup: bool
    pretraining: bool
    _pretrained: dict[str, Artifact] = field(default_factory=dict)

    def __call__(self, trial: Trial) -> Marks:
        options = Options(markup=self.markup, seed=trial.context.options.seed)
        context = replace(trial.context, options=options)
        if self.pretraining and not self._pretrained:
            training_sets = [marked.training_set(PAST_SAMPLES) for marked in trial.history]
            once = replace(context, options=msgspec.structs.replace(options, epochs=_PAST_EPOCHS))
            self._pretrained[training_sets[0].subject.id] = demonstrations.fit(training_sets, once)[
                0
            ].artifact
        return graded(
            demonstrations, replace(trial, context=replace(context, base=self._pretrained))
        )


def graded(method: Method[Question, HumanMark, Mark], trial: Trial) -> Marks:
    """As in a job, the fit sees the test answers without their marks."""
    training_sets = [
        marked.training_set(trial.samples, marked.test_texts) for marked in trial.targets
    ]
    marks = []
    for marked, fitted in zip(trial.targets, method.fit(training_sets, trial.context), strict=True):
        rest = [text for text in marked.test_texts if text not in fitted.results]
        applied = method.load(fitted.artifact, trial.context).apply(marked.question, rest)
        found = {**fitted.results, **dict(zip(rest, applied, strict=True))}
        marks.append([found[text] for text in marked.test_texts])
    return marks


def figures(targets: Sequence[Marked], marks: Marks) -> dict[str, float]:
    """With the share that is automatic, and its error, where the method sets marks aside."""
    truths = [[sample.human.score for sample in marked.tests] for marked in targets]
    scores = [[mark.score if isinstance(mark, Mark) else mark for mark in own] for own in marks]
    found = {
        "accuracy": fmean(map(accuracy_score, truths, scores)),
        "macro_f1": fmean(map(macro_f1, truths, scores)),
    }
    judged = [
        (mark.score == human, mark.review)
        for own, truth in zip(marks, truths, strict=True)
        for mark, human in zip(own, truth, strict=True)
        if isinstance(mark, Mark)
    ]
    return found | trust(*zip(*judged, strict=True)) if judged else found


def main() -> None:
    rows: dict[str, Callable[[Trial], Marks]] = {
        "ours": Ours(markup=True, pretraining=True),
        "no-markup": Ours(markup=False, pretraining=True),
        "no-pretraining": Ours(markup=True, pretraining=False),
        "neither": Ours(markup=False, pretraining=False),
        "supervised": supervised,
        "nli-prompt": nli_prompt,
        "chain-of-thought": chain_of_thought,
        "default": lambda trial: graded(gaussian, trial),
    }
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=rows, required=True, help="the rows to run")
    parser.add_argument("--samples", nargs="+", type=int, help="the columns; by default all")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    history, targets = history_and_targets(args.data, args.seed)
    context = Context(Options(seed=args.seed), Models())
    for name in args.only:
        for samples in args.samples or (
            _DEMONSTRATIONS if name == "chain-of-thought" else _SAMPLES
        ):
            start = time.process_time()
            found = figures(targets, rows[name](Trial(history, targets, samples, context)))
            show(f"{name} {samples}", found | {"cpu_minutes": (time.process_time() - start) / 60})


if __name__ == "__main__":
    main()
