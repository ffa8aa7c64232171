"""One run of the experiment, apart from pytest."""
