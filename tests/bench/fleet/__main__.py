"""Writes a generated fleet's history to the standard output."""

import argparse
import dataclasses
import sys

from bench.fleet import Shape, write_history

parser = argparse.ArgumentParser(description=__doc__)
for field in dataclasses.fields(Shape):
    parser.add_argument("--" + field.name.replace("_", "-"), type=field.type, default=field.default)
with open(sys.stdout.fileno(), "wb", buffering=1 << 20) as output:
    write_history(Shape(**vars(parser.parse_args())), output)
