"""Builds the small programs in tests/programs/, and asks binutils about them."""

import re
import struct

from support import PROGRAMS, run, tool


def build_calls(folder, *flags, name="calls"):
    run(tool("gcc"), "-O0", "-g", "-pthread", *flags, PROGRAMS / "calls.c", "-o", folder / name)
    return folder / name


def build_plugin(folder, name):
    source, library = PROGRAMS / "plugin.c", folder / f"{name}.so"
    run(tool("gcc"), "-O0", "-g", "-shared", "-fPIC", f"-DWORK={name}_work", source, "-o", library)
    return library


def symbol_addresses(binary):
    lines = run(tool("nm"), "--defined-only", binary).stdout.splitlines()
    return {name: int(address, 16) for address, _, name in map(str.split, lines)}


def build_id(binary):
    found = re.search(r"Build ID: (\w+)", run(tool("readelf"), "-n", binary, code=None).stdout)
    return found[1] if found else ""


def code_segment(binary):
    """The file offset, address and size of the executable segment, on page boundaries."""
    listing = run(tool("readelf"), "-lW", binary).stdout
    found = re.search(r"LOAD +(\w+) +(\w+) +\w+ +(\w+) +\w+ +R E", listing)
    offset, address, size = (int(word, 16) for word in found.groups())
    return offset & ~0xFFF, address & ~0xFFF, (address % 0x1000 + size + 0xFFF) & ~0xFFF


def without_section_headers(program):
    """As sstrip leaves a 64-bit one."""
    image = bytearray(program.read_bytes())
    struct.pack_into("<Q", image, 40, 0)
    struct.pack_into("<HH", image, 60, 0, 0)
    program.write_bytes(image)
    return program
