"""Apply a version to answers."""

from collections.abc import Sequence

from fewmark_shared.language import language_of
from fewmark_shared.records import Mark, Question, Text
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.demonstrations.labels import scales_for
from fewmark_worker.grading.demonstrations.predictor import Predictor
from fewmark_worker.grading.demonstrations.state import DemonstrationState, QuestionState
from fewmark_worker.grading.policy import Policy
from fewmark_worker.keys import AnswerKey
from fewmark_worker.method import Context


def load(artifact: Artifact, context: Context) -> "DemonstrationGrader":
    return DemonstrationGrader(artifact, context)


class DemonstrationGrader:
    def __init__(self, artifact: Artifact, context: Context) -> None:
        state = DemonstrationState.of(artifact)
        self.predictor = Predictor(state, context.models)
        self._questions, self._context = state.questions, context

    def apply(self, question: Question, texts: Sequence[Text]) -> list[Mark]:
        """A question that the version has not learnt is marked as one with no samples."""
        state = self._questions.get(question.id) or QuestionState(scales_for(question, ()))
        parser = AnswerParser(
            AnswerKey(question), language_of([question.text]), self._context.models
        )
        policy = Policy(state.policy_inputs(question), parser, self._context.options.max_error)
        answers = {text.text for text in texts}
        decisions = {a: found for a in answers if (found := policy.without_scorer(parser.parse(a)))}
        predictions = self.predictor.predict(
            question, state.scales, sorted(answers - decisions.keys())
        )
        for answer, prediction in predictions.items():
            parsed = parser.parse(answer)
            decisions[answer] = policy.with_scorer(
                parsed, state.calibrated(prediction), policy.rule_marks(parsed)
            )
        return [decisions[text.text].settle(state.threshold) for text in texts]
