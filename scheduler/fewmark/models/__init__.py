"""Model versions: their settings, aliases, export and deletion. Nothing here runs a job."""
