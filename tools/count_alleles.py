#!/usr/bin/env python3
"""`cnseg count-alleles` as a standalone script."""

import sys

from cnseg.cli import main

if __name__ == "__main__":
    sys.exit(main(["count-alleles", *sys.argv[1:]]))
