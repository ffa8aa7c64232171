"""A recording on disk: its cassettes, its settings, its baseline and its searches."""
