"""`python -m cnseg`."""

from cnseg.cli import program

program()
