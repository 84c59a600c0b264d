"""Whole runs: a problem and an engine in, a result out."""
