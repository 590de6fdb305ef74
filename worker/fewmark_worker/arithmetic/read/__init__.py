"""From a text to its statements: cleaning, tokens, spoken operators, grammar, steps."""
