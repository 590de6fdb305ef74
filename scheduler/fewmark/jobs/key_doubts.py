"""Find what a job's results say against the keys that they were marked by."""

from collections import defaultdict

from msgspec import Struct, json
from sqlalchemy import Text, cast, func, or_, select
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
    stored_text = results.of(holder, Item.key, cast(StoredResult.result, Text))
    # OFFSET keeps Postgres from looking the result up again for each use of it.
    rows = select(Item.subject, stored_text.label("result")).where(Item.input_id == job.input_id)
    subject_of, result = rows.offset(0).subquery().c
    tags = [f'"type":"{kind.__name__}"' for kind in _KINDS]
    counts = [func.cardinality(func.string_to_array(result, tag)) for tag in tags]
    examples = (
        select(subject_of, func.min(result))
        .where(or_(*map(result.contains, tags)))
        .group_by(subject_of, *counts)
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
