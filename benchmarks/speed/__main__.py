"""Time fewmark, through the real queue with the stack warm, and its peers, in one run.

Each of the parts fits 20 minutes on two cores. Those with peers need the extra `benchmarks`.
"""

from functools import partial

from benchmarks.datasets import arguments
from benchmarks.speed import classifying, everyday, exams, grading, scaling, sheets
from benchmarks.speed.product import warm_product

_PARTS = {
    "grade": grading.against_peers,
    "setfit": partial(grading.against_peers, setfit=True),
    "classify": classifying.in_chinese,
    "english": classifying.in_english,
    "overhead": grading.overhead,
    "small": everyday.jobs,
    "exams": exams.life,
    "questions": everyday.many_questions,
    "fine-tune": everyday.behind_a_fine_tune,
    "behind": everyday.behind_a_huge_job,
    "scale": scaling.rows,
    "workers": scaling.workers,
    "workbooks": sheets.workbooks,
    "refusals": sheets.refusals,
}

parser = arguments(__doc__)
parser.add_argument("--only", nargs="+", choices=_PARTS, default=list(_PARTS))
given = parser.parse_args()
for part in given.only:
    print(f"\n{part}", flush=True)
    with warm_product() as product:
        _PARTS[part](product, given.data)
