"""The words around a closed answer, which the checks of choices, terms and chemistry share."""
