"""Genetic programming on one compiled Push machine."""
