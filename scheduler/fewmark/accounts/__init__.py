"""Who may use the app: accounts, the secrets that log them in, and their part in each exam."""
