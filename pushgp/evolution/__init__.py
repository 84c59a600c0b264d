"""The one evolution loop, and the parts that every engine shares."""
