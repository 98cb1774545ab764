#!/bin/sh
# A BioContainer cannot be written to, so without this every job in it would compile the kernels anew.
"$PREFIX/bin/python" -I -m cnseg.core.precompiled
