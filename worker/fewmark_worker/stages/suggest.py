"""Choose the answers most worth marking, for some of a job's questions."""

from sqlalchemy.orm import Session

from fewmark_shared.errors import JobError
from fewmark_shared.tables import Pick
from fewmark_worker import grading
from fewmark_worker.stages import training_sets
from fewmark_worker.stages.assignment import Assignment, Write


def run(assignment: Assignment) -> Write:
    if assignment.last_try:
        raise JobError(assignment.task.cause or "")
    count = assignment.job.picks or 0
    materials, context = (
        training_sets.gather(assignment, 2 * count),
        training_sets.context(assignment),
    )
    picks = []
    for done, material in enumerate(materials):
        assignment.report(done / len(materials))
        for rank, text in enumerate(grading.suggest(material.training_set, count, context)):
            picks.append(
                Pick(job_id=assignment.job.id, position=material.positions[text], rank=rank)
            )

    def write(session: Session) -> None:
        session.add_all(picks)

    return write
