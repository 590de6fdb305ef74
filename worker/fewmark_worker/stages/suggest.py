"""Choose the answers most worth marking, for some of a job's questions."""

from sqlalchemy.orm import Session

from fewmark_shared.errors import JobError
from fewmark_shared.tables import Pick
from fewmark_worker.grading import gaussian
from fewmark_worker.stages import training_sets
from fewmark_worker.stages.claimed import ClaimedTask, Write


def run(claimed: ClaimedTask) -> Write:
    if claimed.last_try:
        raise JobError(claimed.task.cause or "")
    count = claimed.job.picks or 0
    gathered, context = training_sets.gather(claimed, 2 * count), training_sets.context(claimed)
    picks = []
    for done, data in enumerate(gathered):
        claimed.report(done / len(gathered))
        for rank, text in enumerate(gaussian.suggest(data.training_set, count, context)):
            picks.append(Pick(job_id=claimed.job.id, position=data.positions[text], rank=rank))

    def write(session: Session) -> None:
        session.add_all(picks)

    return write
