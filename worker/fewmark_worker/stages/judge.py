"""Put a job's requests to its judge. Whatever the judge does, the job goes on.

Replies are stored as they come, so a task that is run again takes up where the last one stopped.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import timedelta
from itertools import takewhile

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmark_shared.judging import Prompt
from fewmark_shared.judging.settings import JudgeSettings, api_key
from fewmark_shared.options import JudgeId
from fewmark_shared.store import replies, tasks
from fewmark_shared.tables import Judge, JudgeRequest, JudgeUse
from fewmark_worker.judges import JudgeError, JudgeModel, load
from fewmark_worker.stages.claimed import ClaimedTask, Write

_REQUESTS_A_TURN = 500
"""After so many, another job may have the worker."""
_USELESS_IN_A_ROW = 20
_REST = timedelta(minutes=10)
"""After a costly failure the exam's next jobs do not ask, or each new mark would pay for it."""
_BYTES_A_TOKEN, _TOKENS_OF_REPLY = 3, 200

_REFUSED = "it refuses some requests, or keeps failing on them"
_UNREADABLE = "its replies do not plainly give what was asked for"
_TOO_LONG = "some texts, with their question or labels, are too long for its context"


def run(claimed: ClaimedTask) -> Write:
    claimed.report(0)
    assert claimed.version.options.judge, "only a version with a judge gets this stage"
    asking = _Asking(claimed, claimed.version.options.judge)
    while asking.take_turn():
        if asking.is_sending:
            _give_way(claimed)
    return asking.conclude


class _Asking:
    """Once it has `_stopped`, it sends nothing, and closes the requests with what is stored."""

    def __init__(self, claimed: ClaimedTask, judge: JudgeId) -> None:
        self._claimed, self._judge, self._database = claimed, judge, claimed.store.database
        self._model: JudgeModel | None = None
        self._stopped: JudgeError | None = None
        self._useless = self._closed = self._open = 0
        with self._database.transaction() as session:
            use = session.get_one(JudgeUse, claimed.job.id)
            found = session.scalar(select(Judge).where(Judge.name == judge.name))
            resting = use.rests_until and session.scalar(select(func.now() < use.rests_until))
        self._settings = found.settings if found else JudgeSettings(model="")
        if not found or found.identity != judge:
            self._stopped = JudgeError("it has been deleted")
        elif resting or claimed.last_try:
            self._stopped = JudgeError((use.problem if resting else claimed.task.cause) or "")

    @property
    def is_sending(self) -> bool:
        return bool(self._model and not self._stopped)

    def take_turn(self) -> bool:
        """False if no request was left."""
        job = self._claimed.job
        with self._database.transaction() as session:
            waiting = select(JudgeRequest.prompt).where(JudgeRequest.job_id == job.id)
            self._open = session.scalars(select(func.count()).select_from(waiting.subquery())).one()
            allowed = session.get_one(JudgeUse, job.id).allowed
            # Half of what is allowed stays for the controls, without which a mark is of no use.
            most = min(_REQUESTS_A_TURN, (allowed + 1) // 2) if allowed else _REQUESTS_A_TURN
            first = waiting.order_by(JudgeRequest.rank, JudgeRequest.digest).limit(most)
            prompts = session.scalars(first).all()
            stored = dict(zip(prompts, replies.find(session, self._judge, prompts), strict=True))
        if allowed == 0 and not self._stopped:
            self._stopped = JudgeError("the limit on requests is reached")
        new = [p for p in prompts if stored[p] is None and self._fits(p) and not self._stopped]
        self._record({p: stored[p] for p in stored.keys() - new}, _TOO_LONG)
        try:
            if new:
                self._send(new)
        except JudgeError as error:
            self._stopped = error
        return bool(prompts)

    def conclude(self, session: Session) -> None:
        use = session.get_one(JudgeUse, self._claimed.job.id)
        if self._stopped and use.unanswered:
            use.problem = str(self._stopped)
            use.rests_until = func.now() + _REST if self._stopped.costly else use.rests_until

    def _send(self, prompts: Sequence[Prompt]) -> None:
        """Those under way when it stops are still waited for, so each is counted and kept."""
        store = self._claimed.store
        key = api_key(store.settings, self._judge)
        self._model = self._model or load(self._settings, key, store.models)
        wanted = takewhile(lambda _: not self._stopped, prompts)
        with closing(self._model.ask(wanted)) as arriving:
            for given in arriving:
                self._record(given, _REFUSED, sent=True)
                for prompt, reply in given.items():
                    self._useless = 0 if _is_usable(prompt, reply) else self._useless + 1
                if self._useless >= _USELESS_IN_A_ROW and not self._stopped:
                    refused = None in given.values()
                    self._stopped = JudgeError(_REFUSED if refused else _UNREADABLE, costly=True)

    def _fits(self, prompt: Prompt) -> bool:
        tokens = len((prompt.instructions + prompt.text).encode()) / _BYTES_A_TOKEN
        return tokens + _TOKENS_OF_REPLY <= self._settings.context

    def _record(self, given: Mapping[Prompt, str | None], why: str, *, sent: bool = False) -> None:
        """`why` is the cause of any missing reply."""
        useless = [reply for prompt, reply in given.items() if not _is_usable(prompt, reply)]
        if given:
            with self._database.transaction() as session:
                tasks.fence(session, self._claimed.task)
                replies.save(session, self._claimed.job, self._judge, given)
                use = session.get_one(JudgeUse, self._claimed.job.id)
                use.requests += len(given) * sent
                use.unanswered += len(useless)
                if useless and not self._stopped:
                    use.problem = why if None in useless else _UNREADABLE
        self._closed, self._open = self._closed + len(given), self._open - len(given)
        self._claimed.report(self._closed / max(1, self._closed + self._open))


def _is_usable(prompt: Prompt, reply: str | None) -> bool:
    return reply is not None and prompt.read(reply) is not None


def _give_way(claimed: ClaimedTask) -> None:
    with claimed.store.database.transaction() as session:
        task = tasks.fence(session, claimed.task)
        if wanted := tasks.holds_up_another(session, task, claimed.job):
            task.state, task.deadline = "pending", None
    if wanted:
        raise tasks.GaveWayError
