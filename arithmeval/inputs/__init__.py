"""The user's own problems, as people type and save them."""
