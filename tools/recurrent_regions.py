#!/usr/bin/env python3
"""`cnseg recurrent-regions` as a standalone script."""

from cnseg.cli import program

if __name__ == "__main__":
    program("recurrent-regions")
