"""The private stack: a real Postgres, Valkey, scheduler and workers under FEWMARK_HOME."""
