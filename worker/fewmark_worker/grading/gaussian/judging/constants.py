"""The constants of a second reading. All were set on carousel and khan, with replayed marks."""

# Trust: in log odds of the judge giving a person's mark, and of its leaning to higher marks.
SKILLS = (0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4.2)
LENIENCIES = (-2, -1, 0, 1, 2)
USUAL_SKILL, SKILL_SPREAD, LENIENCY_SPREAD = 1.5, 1.5, 1.0
"""Of an unknown judge. A higher skill follows it sooner, and a poor one for longer."""
SKILL_BY_QUESTION, LENIENCY_BY_QUESTION = 0.5, 0.5
"""How far one question departs from the exam. Lower leans more on the other questions."""
UNLIKE_EXAM = 0.02
"""The share of questions on which the others say nothing of it, as where it misreads the key."""
SHARED_ERRORS = 0, 0, 0, 0.25, 0.5, 0.25, 0, 0, 0
"""A good but fallible judge fails on the same answers as the grader. So, for each of `SKILLS`, on
this share of answers the grader is at first taken to add nothing. Lower is surer if they agree."""
VOUCHING_SKILL = 0.8
"""From this expected skill on, its agreement stands in for a sample of the same wording."""
FOLLOWED_SKILL, SAMPLES_TO_OVERRULE = 1.3, 10
"""With fewer samples than the second, the grader only doubts a judge of this skill."""
SAMPLES_TO_KNOW_IT = 25
"""Only the other questions' marks beyond so many ease the caution that few samples call for."""

# What is asked: requests against what they can change.
SURE_ALONE = 0.5
"""An automatic mark is not asked about if its chance of error is within this share of the aim."""
MOST_SAMPLES = 200
"""Of a question, for the judge to be measured on."""
OTHER_QUESTIONS, SAMPLES_OF_OTHERS = 30, 50
"""How much of the rest of the exam its trust starts from."""

# A student's text may have talked it into a mark: safety against review.
LEAST_OWN_CHANCE = 0.3
"""The grader must give that mark, or a higher one, this chance by itself."""
NEIGHBOURS, LONGEST_EXCERPT = 3, 0.5
"""An unaccounted word is shown to the judge with so many on each side, in at most this share of
the answer. More neighbours keep longer orders whole, and leave fewer answers within the share."""
