"""The judges that the server's owner has added. No request can add one, or name an address."""

from collections.abc import Sequence

from fewmark.judges import registry
from fewmark.judges.registry import JudgeInfo
from fewmark.reports import keys
from fewmark.web.api.drafts import Key
from fewmark.web.api.routing import ApiRouter, Body, Page, Paging
from fewmark.web.context import Creator, Db, Fewmark
from fewmark.web.setup import key_table
from fewmark_shared.key_descriptions import KeyDescription
from fewmark_shared.records import Question

router = ApiRouter("setting up", keeps_replies=False)


class LooseKey(Body):
    key: Key


@router.get("/judges")
def list_judges(session: Db, _: Creator, paging: Paging) -> Page[JudgeInfo]:
    return paging.of_all(registry.everyone(session))


@router.post("/judges/{judge}/proposals")
def propose_points(
    judge: str, body: LooseKey, client: Fewmark, _: Creator
) -> Sequence[KeyDescription]:
    """The judge is sent the keys that are too loose, and no answer. Nothing is stored."""
    questions = [q for q in key_table.read(body.key, "grading") if isinstance(q, Question)]
    return client.judges.with_proposals(judge, questions, keys.describe(questions))
