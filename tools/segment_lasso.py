#!/usr/bin/env python3
"""`cnseg segment-lasso` as a standalone script."""

from cnseg.cli import program

if __name__ == "__main__":
    program("segment-lasso")
