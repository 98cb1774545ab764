#!/usr/bin/env python3
"""`cnseg tumour-fraction` as a standalone script."""

import sys

from cnseg.cli import main

if __name__ == "__main__":
    sys.exit(main(["tumour-fraction", *sys.argv[1:]]))
