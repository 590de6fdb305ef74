"""Marking answers.

`gaussian` (the default) and `demonstrations` are the two methods. Both pass their samples through
`screening`, which stands on the `lexical` model, and both leave the last word to `policy`.

An answer passes through five types, one a stage: `CheckResult` (the key alone), `RuleMark` (as far
as the markers follow the rules), `Prediction` (a method), `PendingMark` (the policy), and `Mark`
(after the version's threshold).
"""
