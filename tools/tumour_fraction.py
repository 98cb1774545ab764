#!/usr/bin/env python3
"""`cnseg tumour-fraction` as a standalone script."""

from cnseg.cli import program

if __name__ == "__main__":
    program("tumour-fraction")
