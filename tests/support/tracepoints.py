# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes recordings of tracepoints that never fired, from their formats and random payloads."""
import re
import struct

FIELD = re.compile(r"\tfield:(.*?);\toffset:(\d+);\tsize:(\d+);\tsigned:(\d);")
SAMPLE_RAW, SAMPLE_IDENTIFIER, SAMPLE_TID = 1 << 10, 1 << 16, 1 << 1


def tracing_data(tracefs, formats):
    """`formats` maps "system:event" to the text of its format file."""
    def sized(content):
        return struct.pack("<Q", len(content)) + content

    blob = b"\x17\x08\x44tracing0.6\0\0\x08" + struct.pack("<I", 4096)
    for name in "header_page", "header_event":
        blob += name.encode() + b"\0" + sized((tracefs / "events" / name).read_bytes())
    blob += struct.pack("<II", 0, len(formats))
    for name, text in formats.items():
        blob += name.split(":")[0].encode() + b"\0" + struct.pack("<I", 1) + sized(text.encode())
    return blob + struct.pack("<IIQ", 0, 0, 0)


def format_id(text):
    return int(re.search(r"^ID: (\d+)", text, re.M)[1])


def random_text(random, size):
    return bytes(random.choices(b"abcxyz019/._", k=random.randrange(size))).ljust(size, b"\0")


def random_payload(random, text):
    """Integers are never negative, because perf does not extend their sign."""
    fields = FIELD.findall(text)
    payload = bytearray(max(int(offset) + int(size) for _, offset, size, _ in fields))
    for declaration, offset, size, _ in fields[4:]:
        offset, size = int(offset), int(size)
        if declaration.startswith("__data_loc"):
            array = random_text(random, 32) if "char[]" in declaration else random.randbytes(32)
            value = struct.pack("<HH", len(payload), len(array))
            payload += array
        elif size and re.match(r"(const )?char \w+\[", declaration):
            value = random_text(random, size)
        elif size not in (1, 2, 4, 8) or "[" in declaration:
            value = random.randbytes(size)
        else:
            is_count = re.search(r"len|size|count|cnt|num|nr_|nents", declaration.split()[-1])
            bits = 2 if is_count else random.choice([1, 2, 4, 7, 8 * size - 1])
            value = (1 if "bool" in declaration else 2**bits - 1) & random.getrandbits(64)
            value = value.to_bytes(size, "little")
        payload[offset:offset + size] = value
    struct.pack_into("<H", payload, 0, format_id(text))
    return bytes(payload) + bytes(8 + (4 - len(payload)) % 8)


def pipe_recording(tracefs, formats, payloads):
    """`payloads` is a list of (name, bytes)."""
    def record(kind, body):
        return struct.pack("<IHH", kind, 0, 8 + len(body)) + body

    parts = [b"PERFILE2" + struct.pack("<Q", 16)]
    for text in formats.values():
        attr = struct.pack("<IIQQQ", 2, 128, format_id(text), 1,
                           SAMPLE_IDENTIFIER | SAMPLE_TID | SAMPLE_RAW)
        parts.append(record(64, attr.ljust(128, b"\0") + struct.pack("<Q", format_id(text))))
    blob = tracing_data(tracefs, formats)
    blob += bytes(-len(blob) % 8)
    parts.append(record(66, struct.pack("<II", len(blob), 0)) + blob)
    for name, payload in payloads:
        head = struct.pack("<QIII", format_id(formats[name]), 1, 1, len(payload))
        parts.append(record(9, head + payload))
    return b"".join(parts)
