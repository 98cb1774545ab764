#!/usr/bin/env python3
"""`cnseg bootstrap-fdr` as a standalone script."""

from cnseg.cli import program

if __name__ == "__main__":
    program("bootstrap-fdr")
