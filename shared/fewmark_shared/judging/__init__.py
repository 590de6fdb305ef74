"""What a judge, a language model that reads answers too, is asked, and what its replies mean."""

from fewmark_shared.judging.labelling import LabelPrompt
from fewmark_shared.judging.marking import MarkPrompt
from fewmark_shared.judging.proposing import PointsPrompt

__all__ = ["LabelPrompt", "MarkPrompt", "PointsPrompt", "Prompt"]

Prompt = MarkPrompt | LabelPrompt | PointsPrompt
"""Each has fixed `instructions`, then a `text` in a message of its own, so that servers can cache
the first and no model takes the second for its own words. `read` gives None for a reply that it
cannot use. `choices` are the shortest such replies, where they can be listed."""
