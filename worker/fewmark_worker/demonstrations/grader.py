"""Apply a version to answers."""

from collections.abc import Sequence

from fewmark_shared.language import language_of
from fewmark_shared.records import Mark, Question, Text
from fewmark_worker.arithmetic import Rules
from fewmark_worker.artifacts import Artifact
from fewmark_worker.demonstrations.labels import scales_for
from fewmark_worker.demonstrations.learnt import Learnt, Terms
from fewmark_worker.demonstrations.reader import Reader
from fewmark_worker.grading import reader as plain
from fewmark_worker.grading.policy import Policy
from fewmark_worker.method import Context


def load(artifact: Artifact, context: Context) -> "Grader":
    return Grader(artifact, context)


class Grader:
    def __init__(self, artifact: Artifact, context: Context) -> None:
        learnt = Learnt.of(artifact)
        self.reader = Reader(learnt, artifact.arrays, context.models)
        self._questions, self._context = learnt.questions, context

    def apply(self, question: Question, texts: Sequence[Text]) -> list[Mark]:
        """A question that the version has not learnt is marked as one with no samples."""
        terms = self._questions.get(question.id) or Terms(scales_for(question, ()))
        words = plain.Reader(Rules(question), language_of([question.text]), self._context.models)
        policy = Policy(terms.precedents(question), words, self._context.options.max_error)
        answers = {text.text for text in texts}
        decisions = {a: found for a in answers if (found := policy.without_scorer(words.read(a)))}
        predictions = self.reader.read(question, terms.scales, sorted(answers - decisions.keys()))
        for answer, prediction in predictions.items():
            decisions[answer] = policy.with_scorer(words.read(answer), terms.calibrated(prediction))
        return [decisions[text.text].settle(terms.threshold) for text in texts]
