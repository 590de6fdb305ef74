"""A judge's marks as one more signal, trusted as far as people's marks bear them out.

`opinions` reads its replies, `trust` weighs them, `fitting` gathers what to weigh them by, and
`reader` revises a prediction with them. `vocabulary` finds the words of an answer that may be an
order. What it is asked is chosen in `gaussian/asking.py`.
"""
