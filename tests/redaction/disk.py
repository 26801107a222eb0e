"""What a store's directory or a bucket holds, with its compression undone."""

import contextlib
import re
import subprocess

ZSTD_FRAME = b"\x28\xb5\x2f\xfd"


def unpacked(message):
    """Undoes Cap'n Proto's packing, which parts a text after its first word."""
    plain, at = bytearray(), 0
    while at < len(message):
        tag, at = message[at], at + 1
        for bit in range(8):
            plain += message[at : at + 1] if tag >> bit & 1 else b"\0"
            at += tag >> bit & 1
        if tag in (0, 0xFF) and at < len(message):
            size, at = 8 * message[at], at + 1
            plain += message[at : at + size] if tag else bytes(size)
            at += size if tag else 0
    return bytes(plain)


def contents_of_store(data):
    """Every file, and every entry of every table, also those that a later one has replaced."""
    parts = []
    for file in sorted(data.rglob("*")):
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):  # A server may be at work.
            parts.append(file.read_bytes())
        if file.suffix == ".sst":
            dump = subprocess.run(["sst_dump", f"--file={file}", "--command=scan", "--output_hex"], capture_output=True)
            for key, value in re.findall(r"^'(\w*)' seq:.* => (\w*)$", dump.stdout.decode(), re.MULTILINE):
                parts += [bytes.fromhex(key), bytes.fromhex(value), unpacked(bytes.fromhex(value))]
    return b"\n".join(parts)


def contents_of_object(content):
    """An object of a bucket is a zstd frame of a packed message, and a base holds more of those."""
    if not content.startswith(ZSTD_FRAME):
        return content
    plain = subprocess.run(["zstd", "-dc"], input=content, capture_output=True).stdout
    message = unpacked(plain)
    inner = [contents_of_object(message[found.start() :]) for found in re.finditer(re.escape(ZSTD_FRAME), message)]
    return b"\n".join([plain, message, *inner])


def holds(contents, text):
    """A packed record within another message is parted once, so either half of a long text counts."""
    half = len(text) // 2
    assert half >= 6, "so short a text could be there by chance"
    return text[:half].encode() in contents or text[half:].encode() in contents
