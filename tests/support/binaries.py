"""Asks binutils about binaries, and perch what it calls chosen places in them."""
import os
import re
import shutil

import pytest

from perfdata import (CONTEXT_USER, KERNEL, USUAL_FIELDS, Feature, Recording, Sample, Type,
                      terminated)
from tools import perch, run

BASE = 0x7f0000000000


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def build_id(path):
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)
    return bytes.fromhex(found[1]) if found else None


def section(path, name):
    """Its address, offset and size."""
    found = re.search(rf" {re.escape(name)} +\w+ +(\w+) (\w+) (\w+)",
                      run("readelf", "-SW", path).stdout)
    return [int(number, 16) for number in found.groups()]


def address_of(path, symbol):
    return int(re.search(rf"^(\w+) \w {re.escape(symbol)}$", run("nm", path).stdout, re.M)[1], 16)


def to_offsets(path, addresses):
    """For addresses in the segment that has .text."""
    address, offset, _ = section(path, ".text")
    return [each - address + offset for each in addresses]


def offset_of(path, symbol):
    return to_offsets(path, [address_of(path, symbol)])[0]


def new_recording(hostname=None, arch=None, release=None, **attr):
    """By default it says that it was made on this machine."""
    here = os.uname()
    recording = Recording()
    recording.features.update({Feature.HOSTNAME: recording.string(hostname or here.nodename),
                               Feature.OSRELEASE: recording.string(release or here.release),
                               Feature.ARCH: recording.string(arch or here.machine)})
    recording.event(**attr)
    recording.comm("subject")
    return recording


def recording_of(path, offsets, recorded_id=None, as_stacks=False, **host):
    """One sample at each offset of a file."""
    recording = new_recording(sample_type=USUAL_FIELDS | Sample.CALLCHAIN * as_stacks, **host)
    recording.mmap2(str(path), BASE, 1 << 32, build_id=recorded_id)
    for time, offset in enumerate(offsets, 1):
        recording.sample(ip=BASE + offset, callchain=[CONTEXT_USER, BASE + offset], time=time)
    return recording


def map_kernel_code(recording, path, start, size, anchor=0, recorded_id=None):
    """`anchor` is the address of the symbol that ends the kernel's `path`."""
    if recorded_id:
        body = recording.pack("i20sB3x", -1, recorded_id, len(recorded_id))
        entry = recording.framed(0, body + terminated(re.sub(r"\].*", "]", path), 64),
                                 KERNEL | 1 << 15)
        recording.features[Feature.BUILD_ID] = recording.features.get(Feature.BUILD_ID, b"") + entry
    body = recording.pack("iiQQQ", -1, 0, start, size, anchor) + terminated(path)
    recording.sideband(Type.MMAP, body, KERNEL)


def names_in(recording, *options, tool=perch, **run_options):
    """The symbol of each sample, and the warnings."""
    result = tool("script", "-i", recording.save(), "-F", "ip,sym", *options, **run_options)
    return [line.split(maxsplit=1)[1] for line in result.stdout.splitlines()], result.stderr


def stacks_in(path, *options, tool=perch, **run_options):
    """The symbols of each sample's stack, innermost first."""
    text = tool("script", "-i", path, "-F", "ip,sym", *options, **run_options).stdout
    return [[line.split(maxsplit=1)[1] for line in block.strip().splitlines()]
            for block in text.split("\n\n") if block.strip()]
