"""Files: recordings, baselines, results and history, each with a format version of its own."""
