"""Symbolic regression: tables in, formulas out."""
