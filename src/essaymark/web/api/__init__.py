"""The HTTP API, which scores essays with one model and keeps nothing. docs/api.md describes it."""
