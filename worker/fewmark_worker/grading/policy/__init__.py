"""The marking policy: it turns any scorer's prediction into a mark and a status.

A scorer says what it would give. The policy settles the answers that need no scorer, holds the
prediction against the key, the rules and the samples, and sends what is in doubt to review.
Start at `policy.py`.
"""

from fewmark_worker.grading.policy.policy import Policy
from fewmark_worker.grading.policy.records import (
    PendingMark,
    PolicyInputs,
    Prediction,
    threshold_of,
)

__all__ = ["PendingMark", "Policy", "PolicyInputs", "Prediction", "threshold_of"]
