"""Engines: each says how to start, select and vary one kind of genome."""
