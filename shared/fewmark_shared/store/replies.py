"""What a job has yet to ask its judge, and the replies that are kept.

A reply is found by a hash of the judge and the prompt, whichever exam paid for it. Each exam that
uses it has a row of its own, so it is gone with the last of them.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from sqlalchemy import ARRAY, LargeBinary, any_, delete, literal, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from fewmark_shared.judging import Prompt
from fewmark_shared.options import JudgeId
from fewmark_shared.tables import Job, JudgeReply, JudgeRequest


def digest(judge: JudgeId, prompt: Prompt) -> bytes:
    said = msgspec.json.encode((judge.fingerprint, prompt.instructions, prompt.text))
    return hashlib.blake2b(said, digest_size=16).digest()


def find(session: Session, judge: JudgeId, prompts: Sequence[Prompt]) -> list[str | None]:
    """Where two exams asked at the same moment, the earlier exam's reply."""
    digests = [digest(judge, prompt) for prompt in prompts]
    found = select(JudgeReply.digest, JudgeReply.reply).order_by(JudgeReply.exam_id.desc())
    among = JudgeReply.digest == any_(literal(digests, ARRAY(LargeBinary)))
    return list(map(dict(session.execute(found.where(among)).all()).get, digests))


def request(
    session: Session, job: Job, judge: JudgeId, ranked: Iterable[tuple[int, Prompt]]
) -> None:
    """Those of lowest rank are asked first."""
    rows = [{"digest": digest(judge, p), "rank": rank, "prompt": p} for rank, p in ranked]
    if rows:
        session.execute(insert(JudgeRequest).values(job_id=job.id).on_conflict_do_nothing(), rows)


def save(session: Session, job: Job, judge: JudgeId, given: Mapping[Prompt, str | None]) -> None:
    """Close these requests, and add any that their replies call for. None is no reply."""
    prompts = {digest(judge, prompt): prompt for prompt in given}
    among = JudgeRequest.digest == any_(literal(list(prompts), ARRAY(LargeBinary)))
    closed = delete(JudgeRequest).where(JudgeRequest.job_id == job.id, among)
    rows, further = [], []
    for key, rank in session.execute(closed.returning(JudgeRequest.digest, JudgeRequest.rank)):
        if (reply := given[prompts[key]]) is not None:
            rows.append({"digest": key, "reply": reply})
            further += [(rank, then) for then in prompts[key].follow_ups(reply)]
    if rows:
        kept = insert(JudgeReply).values(exam_id=job.exam_id).on_conflict_do_nothing()
        session.execute(kept, rows)
    request(session, job, judge, further)
