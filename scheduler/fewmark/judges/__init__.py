"""The judges that have been added, and what users are told of their use."""
