"""Results for people: terminal, Markdown, HTML and figures."""
