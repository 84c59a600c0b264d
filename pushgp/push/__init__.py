"""Programs to and from text, and their execution."""
