"""Prints the kind and architecture of each entry in a fatbin."""

import struct
import sys
from pathlib import Path

MAGIC = 0xBA55ED50
KINDS = {1: "ptx", 2: "cubin"}

fatbin = Path(sys.argv[1]).read_bytes()
magic, offset = struct.unpack_from("<I2xH", fatbin)
if magic != MAGIC:
    sys.exit("not a fatbin")
while offset < len(fatbin):
    kind, header_bytes, code_bytes, architecture = struct.unpack_from("<H2xIQ12xI", fatbin, offset)
    print(f"{KINDS[kind]} sm_{architecture}")
    offset += header_bytes + code_bytes
