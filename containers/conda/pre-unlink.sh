#!/bin/sh
rm -rf "$PREFIX"/lib/python3*/site-packages/cnseg/compiled
