"""Options, each declared once, and the settings that they add up to."""
