"""What both ways of classifying use: prompts, knowledge, neighbours and reasons for review."""
