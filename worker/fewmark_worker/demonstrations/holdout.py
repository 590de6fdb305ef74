"""One question's part in a fit: which samples are held out, and what they say of the model."""

import hashlib
from collections.abc import Set

from msgspec.structs import replace

from fewmark_shared.records import HumanMark, Mark, Question, Text, agrees
from fewmark_worker.demonstrations.augmentation import marks_by_point
from fewmark_worker.demonstrations.calibration import Calibration, Outcome
from fewmark_worker.demonstrations.labels import scales_for
from fewmark_worker.demonstrations.learnt import Terms
from fewmark_worker.demonstrations.reader import Reader
from fewmark_worker.grading.course import Course, reader_for
from fewmark_worker.grading.habits import is_argued
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import Decision, Policy, Prediction, threshold_of
from fewmark_worker.grading.samples import Marked, distinct
from fewmark_worker.grading.screening import screen
from fewmark_worker.method import Context, TrainingSet
from fewmark_worker.text.forms import copy_key

_ONE_HELD_OUT_IN = 5
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 3, 100
# How many unmarked answers are read to set the threshold.
_BATCH_READ = 200


class Holdout:
    """A fifth of the distinct answers, drawn from those whose digest the base has not `seen`."""

    def __init__(
        self, training_set: TrainingSet[Question, HumanMark], seen: Set[int], context: Context
    ) -> None:
        self._training_set, self._context, self.question = (
            training_set,
            context,
            training_set.subject,
        )
        seed, self._words = context.options.seed, reader_for(training_set, context)
        course = Course(training_set, distinct(training_set.samples, seed), self._words, seed)
        course, self._contradicted = screen(training_set, course, seed)
        self._marked, self._answers = tuple(course.marked), course.answers
        fresh = [sample for sample in self._marked if self.digest(sample) not in seen]
        self._held = fresh[: min(len(fresh) // _ONE_HELD_OUT_IN, _MOST_HELD_OUT)]
        held = set(self._held)
        self.trained = tuple(sample for sample in self._marked if sample not in held)
        given = [marks_by_point(self.question, sample) for sample in self.trained]
        self.scales = tuple(
            scale.balanced([marks[point][0] for marks in given])
            for point, scale in enumerate(scales_for(self.question, self._marked))
        )
        # A model that was shown only one mark may give it to anything.
        varied = len({sample.score for sample in self.trained}) > 1
        self._trustable = varied and len(held) >= _FEWEST_HELD_OUT
        self._batch = course.batch[:_BATCH_READ] if self._trustable else []
        self._predictions: dict[str, Prediction] = {}

    def digest(self, sample: Marked) -> int:
        key = ascii((self.question.id, copy_key(sample.text)))
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:7])

    def test(self, reader: Reader) -> list[Outcome]:
        """Have the trained model read the held-out samples, and some of the batch."""
        answers = sorted({*(sample.text for sample in self._held), *self._batch})
        self._predictions = reader.read(self.question, self.scales, answers)
        top, pairs = self.question.max_score, [(s, self._predictions[s.text]) for s in self._held]
        return [
            Outcome(self.question.id, found.confidence, agrees(sum(found.marks), sample.score, top))
            for sample, found in pairs
        ]

    def terms(self, calibration: Calibration | None) -> Terms:
        """The threshold is set on the marks that nothing else sends to review."""
        terms = Terms(
            self.scales,
            self._marked,
            calibration if self._trustable else None,
            contradicted=self._contradicted,
            phrasing=Phrasing.of([self._words.read(text).words for text in self._answers]),
            argued=is_argued(self._answers),
        )
        batch = [
            (found, self._training_set.batch[text]) for text, found in self._decide(terms).items()
        ]
        return replace(terms, threshold=threshold_of(batch, self._context.options.max_error))

    def results(self, terms: Terms) -> dict[Text, Mark]:
        """For the unmarked answers that the model has read."""
        return {text: found.settle(terms.threshold) for text, found in self._decide(terms).items()}

    def held_out(self, terms: Terms) -> dict[str, Mark]:
        """By sample id, the mark that each held-out answer would get had nobody marked it."""
        unaware = self._policy(replace(terms, marked=self.trained))
        marks = {
            copy_key(sample.text): self._decision(unaware, terms, sample.text, unseen=True)
            for sample in self._held
        }
        keys = {
            s.id: copy_key(s.text.text) for s in self._training_set.samples if s.text.text.strip()
        }
        return {s: marks[key].settle(terms.threshold) for s, key in keys.items() if key in marks}

    def _decide(self, terms: Terms) -> dict[Text, Decision]:
        policy = self._policy(terms)
        read = (text for text in self._training_set.batch if text.text in self._predictions)
        return {text: self._decision(policy, terms, text.text) for text in read}

    def _policy(self, terms: Terms) -> Policy:
        return Policy(terms.precedents(self.question), self._words, self._context.options.max_error)

    def _decision(
        self, policy: Policy, terms: Terms, answer: str, *, unseen: bool = False
    ) -> Decision:
        reading, prediction = self._words.read(answer), terms.calibrated(self._predictions[answer])
        settled = policy.without_scorer(reading, unseen=unseen)
        return settled or policy.with_scorer(reading, prediction, unseen=unseen)
