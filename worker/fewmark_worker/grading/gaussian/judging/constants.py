"""The constants of a second reading. All were set on carousel and khan, with replayed marks."""

# Trust: in log odds of the judge giving a person's mark, and of its leaning to higher marks.
SKILLS = (0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4.2)
LENIENCIES = (-2, -1, 0, 1, 2)
USUAL_SKILL, SKILL_SPREAD, LENIENCY_SPREAD = 1.5, 1.5, 1.0
"""Of an unknown judge. A higher skill follows it sooner, and a poor one for longer."""
SKILL_BY_QUESTION, LENIENCY_BY_QUESTION = 0.5, 0.5
"""How far one question departs from the exam. Lower leans more on the other questions."""
SHARED_ERRORS, SAMPLES_TO_HALVE = 0.5, 20
"""The judge and the grader tend to fail on the same answers. So with no samples, on this share of
answers the grader is taken to add nothing to a skilled judge. Lower is surer when they agree."""
VOUCHING_SKILL = 0.8
"""From this expected skill on, its agreement stands in for a sample of the same wording."""

# What is asked: requests against what they can change.
SURE_ALONE = 0.5
"""An automatic mark is not asked about if its chance of error is within this share of the aim."""
MOST_SAMPLES = 200
"""Of a question, for the judge to be measured on."""
OTHER_QUESTIONS, SAMPLES_OF_OTHERS = 30, 50
"""How much of the rest of the exam its trust starts from."""

# A student's text may have talked it into a mark: safety against review.
LEAST_OWN_CHANCE = 0.2
"""The grader must give that mark, or a higher one, this chance by itself."""
STRANGE_RUN = 4
"""So many words in a row that nobody else uses may be an instruction, in any language."""
