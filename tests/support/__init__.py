"""What the project's own tests share. Nothing here is a real model."""
