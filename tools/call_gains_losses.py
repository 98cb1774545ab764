#!/usr/bin/env python3
"""`cnseg call-gains-losses` as a standalone script."""

from cnseg.cli import program

if __name__ == "__main__":
    program("call-gains-losses")
