"""From text to statements: our own grammar, so nothing is ever run as code."""
