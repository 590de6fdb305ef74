"""Find what a job's results say against the keys that they were marked by."""

from collections import defaultdict

from msgspec import Struct, json
from sqlalchemy import Text, cast, func, or_, select, true
from sqlalchemy.orm import Session

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.arithmetic import KeyUnread
from fewmark_shared.evidence.keys import KeySuspected, MarksShared
from fewmark_shared.explanations import explain
from fewmark_shared.language import language_of
from fewmark_shared.records import Mark
from fewmark_shared.store import inputs, results
from fewmark_shared.tables import Item, Job, StoredResult

_KINDS = KeySuspected, MarksShared, KeyUnread


class KeyDoubt(Struct, frozen=True):
    question_id: str
    explanation: str


def find(session: Session, job: Job) -> tuple[KeyDoubt, ...]:
    """In the questions' order. Thousands of results may repeat a doubt, so few are decoded.

    One stands for all of its question's that have as many doubts of each kind.
    """
    holder = results.stored_under(session, job.version_id, job.input_id, Item.subject)
    # LIMIT makes it one look-up a row. As a join, stale statistics could make it a scan a row.
    own = (
        select(cast(StoredResult.result, Text).label("result"))
        .where(StoredResult.version_id == holder, StoredResult.key == Item.key)
        .limit(1)
        .lateral()
    )
    result = own.c.result
    tags = [f'"type":"{kind.__name__}"' for kind in _KINDS]
    counts = [func.cardinality(func.string_to_array(result, tag)) for tag in tags]
    examples = (
        select(Item.subject, func.min(result))
        .select_from(Item)
        .join(own, true())
        .where(Item.input_id == job.input_id, or_(*map(result.contains, tags)))
        .group_by(Item.subject, *counts)
    )
    found: dict[int, set[Evidence]] = defaultdict(set)
    for subject, example in session.execute(examples):
        evidence = json.decode(example, type=Mark).evidence
        found[subject].update(fact for fact in evidence if isinstance(fact, _KINDS))
    doubts = []
    for stored in inputs.subjects(session, job.input_id):
        question = stored.subject
        language = language_of([question.text, *question.references])
        worded = {explain([fact], language) for fact in found[stored.position]}
        doubts += [KeyDoubt(question.id, explanation) for explanation in sorted(worded)]
    return tuple(doubts)
