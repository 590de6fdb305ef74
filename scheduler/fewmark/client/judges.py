"""`Client.judges`. A judge is a language model that reads answers too, where a job names it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from fewmark import files
from fewmark.client.jobs import JobsClient
from fewmark.connection import Connection
from fewmark.exams import asking
from fewmark.files import Source
from fewmark.judges import notices, registry, trial
from fewmark.judges.notices import JudgeNotice
from fewmark.judges.registry import JudgeInfo
from fewmark.judges.trial import TrialAnswer
from fewmark_shared.errors import InputError, ModelError
from fewmark_shared.judging import PointsPrompt, Prompt
from fewmark_shared.judging.settings import key_file
from fewmark_shared.key_descriptions import KeyDescription
from fewmark_shared.records import Question, Subject
from fewmark_shared.store import replies
from fewmark_shared.tables import JudgeUse


class JudgesClient:
    def __init__(self, connection: Connection, jobs: JobsClient) -> None:
        self._connection, self._jobs = connection, jobs

    def add(
        self,
        name: str,
        model: str,
        url: str | None = None,
        *,
        api_key: str | None = None,
        concurrency: int | None = None,
        timeout: float | None = None,
        context: int | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> JudgeInfo:
        """A `model` on the server at `url` or, with none, on fewmark's own workers.

        It sends nothing. The private stack keeps an `api_key` in a file that only you can read.
        """
        if api_key and not (self._connection.stack and url):
            raise InputError(
                "only the local stack keeps a key, and only for a judge with a URL: "
                "a deployment's workers read keys from FEWMARK_JUDGE_KEYS"
            )
        given: dict[str, object] = {"model": model, "url": url, "extra": extra}
        given |= {"concurrency": concurrency, "timeout": timeout, "context": context}
        with self._connection.transaction() as session:
            judge = registry.add(session, name, {k: v for k, v in given.items() if v is not None})
            if api_key:
                file = key_file(self._connection.settings, judge.identity)
                file.parent.mkdir(mode=0o700, exist_ok=True)
                file.touch(mode=0o600)
                file.write_text(api_key.strip())
            return JudgeInfo.of(judge)

    def list(self) -> Sequence[JudgeInfo]:
        with self._connection.transaction() as session:
            return registry.everyone(session)

    def test(self, name: str) -> Sequence[TrialAnswer]:
        """Have it mark four made-up answers. Raises `ModelError` if it replies to none."""
        prompts = trial.prompts()
        return trial.outcome(prompts, self._ask(name, prompts))

    def delete(self, name: str) -> None:
        """With its key. Exams keep the replies that they have, and ask for no more."""
        with self._connection.transaction() as session:
            judge = registry.find(session, name)
            session.delete(judge)
            key_file(self._connection.settings, judge.identity).unlink(missing_ok=True)

    def notice(
        self,
        name: str,
        questions_or_texts: Source,
        answers: Source | None = None,
        *,
        labels: Source | None = None,
        columns: Mapping[str, str] = {},
        limit: int | None = None,
    ) -> JudgeNotice:
        """Where a job on these files would send them, and in how many requests. It sends none."""
        subjects: Sequence[Subject]
        if answers is not None:
            subjects, source = files.read_questions(questions_or_texts), answers
        elif labels is not None:
            subjects, source = [files.read_labels(labels)], questions_or_texts
        else:
            raise InputError("texts need their labels", "give_labels")
        rows = files.read_rows(source, subjects, columns).rows
        counts = Counter(subject for subject, _ in {(row.subject_id, row.text) for row in rows})
        with self._connection.transaction() as session:
            texts = ((subject, counts[subject.id]) for subject in subjects)
            return notices.before(session, registry.find(session, name), texts, limit)

    def with_proposals(
        self, name: str, questions: Sequence[Question], keys: Sequence[KeyDescription]
    ) -> Sequence[KeyDescription]:
        """The same `keys`, the loose ones with the points that the judge proposes for them."""
        prompts = {
            question.id: PointsPrompt(question.text, question.max_score, question.key)
            for question, key in zip(questions, keys, strict=True)
            if key.is_loose and len(question.references) == len(question.points) == 1
        }
        said = zip(prompts.items(), self._ask(name, list(prompts.values())), strict=True)
        found = {question: prompt.read(reply or "") for (question, prompt), reply in said}
        return [replace(key, proposal=found.get(key.question_id) or "") for key in keys]

    def _ask(self, name: str, prompts: Sequence[Prompt]) -> Sequence[str | None]:
        with self._connection.transaction() as session:
            judge = registry.find(session, name)
            if not prompts:
                return []
            job = asking.queue(session, judge, prompts)
        self._connection.expect_work()
        self._jobs.follow(job, False, None)
        with self._connection.transaction() as session:
            found = replies.find(session, judge.identity, prompts)
            problem = session.get_one(JudgeUse, job).problem
        self._jobs.delete(job)
        if all(reply is None for reply in found):
            raise ModelError(f"the judge {name} gave no reply: {problem}")
        return found
