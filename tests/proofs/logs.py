"""Small stores, and RFC 6962 done the slow way."""

import base64
import hashlib
import json

from support.objects import Fleet
from support.poolbook import run


def poolbook(*arguments, **options):
    return run("poolbook", *arguments, **options).stdout


def refusal(*arguments, status=1):
    return run("poolbook", *arguments, status=status).stderr


def pools(*names):
    fleet = Fleet()
    return [fleet.write("pool", name) for name in names]


def grow(data, *names):
    """Adds a pool of each name to a store, which is made if it is missing."""
    poolbook("import", "--data", data, "-", stdin="".join(json.dumps(line) + "\n" for line in pools(*names)))
    return data


def tree_hash(lines):
    if len(lines) <= 1:
        return hashlib.sha256(b"".join(b"\0" + line for line in lines)).digest()
    split = 1 << ((len(lines) - 1).bit_length() - 1)
    return hashlib.sha256(b"\1" + tree_hash(lines[:split]) + tree_hash(lines[split:])).digest()


def hash_text(lines):
    return base64.b64encode(tree_hash(lines)).decode()


def origin_of(key):
    return key.split("+")[0]


def size_of(checkpoint):
    return int(checkpoint.splitlines()[1])
