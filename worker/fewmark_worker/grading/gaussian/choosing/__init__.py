"""Which answers a person should mark next."""
