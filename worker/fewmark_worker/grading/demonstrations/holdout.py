"""One question's part in a fit: which samples are held out, and what they say of the model."""

import hashlib
from collections.abc import Set

from msgspec.structs import replace

from fewmark_shared.records import HumanMark, Mark, Question, Text, agrees
from fewmark_worker.grading.demonstrations import constants
from fewmark_worker.grading.demonstrations.augmentation import marks_by_point
from fewmark_worker.grading.demonstrations.calibration import Calibration, HeldOutResult
from fewmark_worker.grading.demonstrations.labels import scales_for
from fewmark_worker.grading.demonstrations.predictor import Predictor
from fewmark_worker.grading.demonstrations.state import QuestionState
from fewmark_worker.grading.lexical.trainer import Trainer
from fewmark_worker.grading.overrides import is_argued
from fewmark_worker.grading.policy import PendingMark, Policy, Prediction, threshold_of
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.grading.screening import screen
from fewmark_worker.method import Context, TrainingSet
from fewmark_worker.text.forms import copy_key


class Holdout:
    """A fifth of the distinct answers, drawn from those whose digest the base has not `seen`."""

    def __init__(
        self, training_set: TrainingSet[Question, HumanMark], seen: Set[int], context: Context
    ) -> None:
        self._trainer, self._contradicted = screen(Trainer.of(training_set, context))
        self._training_set, self.question = training_set, training_set.subject
        self._max_error, self._marked = context.options.max_error, self._trainer.marked
        fresh = [sample for sample in self._marked if self.digest(sample) not in seen]
        self._held = fresh[: min(len(fresh) // constants.ONE_HELD_OUT_IN, constants.MOST_HELD_OUT)]
        held = set(self._held)
        self.trained = tuple(sample for sample in self._marked if sample not in held)
        given = [marks_by_point(self.question, sample) for sample in self.trained]
        self.scales = tuple(
            scale.balanced([marks[point][0] for marks in given])
            for point, scale in enumerate(scales_for(self.question, self._marked))
        )
        # A model that was shown only one mark may give it to anything.
        varied = len({sample.score for sample in self.trained}) > 1
        self._trustable = varied and len(held) >= constants.FEWEST_HELD_OUT
        self._batch = self._trainer.batch[: constants.BATCH_READ] if self._trustable else []
        self._predictions: dict[str, Prediction] = {}

    def digest(self, sample: MarkedAnswer) -> int:
        key = ascii((self.question.id, copy_key(sample.text)))
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:7])

    def test(self, predictor: Predictor) -> list[HeldOutResult]:
        """Have the trained model read the held-out samples, and some of the batch."""
        answers = sorted({*(sample.text for sample in self._held), *self._batch})
        self._predictions = predictor.predict(self.question, self.scales, answers)
        top, pairs = self.question.max_score, [(s, self._predictions[s.text]) for s in self._held]
        return [
            HeldOutResult(
                self.question.id, found.confidence, agrees(sum(found.marks), sample.score, top)
            )
            for sample, found in pairs
        ]

    def question_state(self, calibration: Calibration | None) -> QuestionState:
        """The threshold is set on the marks that nothing else sends to review."""
        state = QuestionState(
            self.scales,
            self._marked,
            calibration if self._trustable else None,
            contradicted=self._contradicted,
            phrasing=self._trainer.phrasing(),
            argued=is_argued(self._trainer.answers),
        )
        batch = [
            (found, self._training_set.batch[text]) for text, found in self._decide(state).items()
        ]
        return replace(state, threshold=threshold_of(batch, self._max_error))

    def results(self, state: QuestionState) -> dict[Text, Mark]:
        """For the unmarked answers that the model has read."""
        return {text: found.settle(state.threshold) for text, found in self._decide(state).items()}

    def held_out(self, state: QuestionState) -> dict[str, Mark]:
        """By sample id, the mark that each held-out answer would get had nobody marked it."""
        unaware = self._policy(replace(state, marked=self.trained))
        marks = {
            copy_key(sample.text): self._decision(unaware, state, sample.text, unseen=True)
            for sample in self._held
        }
        keys = {
            s.id: copy_key(s.text.text) for s in self._training_set.samples if s.text.text.strip()
        }
        return {s: marks[key].settle(state.threshold) for s, key in keys.items() if key in marks}

    def _decide(self, state: QuestionState) -> dict[Text, PendingMark]:
        policy = self._policy(state)
        predicted = (text for text in self._training_set.batch if text.text in self._predictions)
        return {text: self._decision(policy, state, text.text) for text in predicted}

    def _policy(self, state: QuestionState) -> Policy:
        return Policy(state.policy_inputs(self.question), self._trainer.parser, self._max_error)

    def _decision(
        self, policy: Policy, state: QuestionState, answer: str, *, unseen: bool = False
    ) -> PendingMark:
        parsed = self._trainer.parser.parse(answer)
        settled = policy.without_scorer(parsed, unseen=unseen)
        prediction = state.calibrated(self._predictions[answer])
        rule_marks = policy.rule_marks(parsed, unseen=unseen)
        return settled or policy.with_scorer(parsed, prediction, rule_marks, unseen=unseen)
