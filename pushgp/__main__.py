"""`python -m pushgp` is the `pushgp` command."""

from pushgp.cli import main

main(prog_name="pushgp")
