"""Numbers in text, with their scale, unit and direction. Replies and files share this reader."""
