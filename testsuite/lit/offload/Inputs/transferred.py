"""Prints how many more bytes the second of two reports says were transferred than the first."""
import json
import sys
from pathlib import Path

first, second = (sum(json.loads(line)["transfer_bytes"] for line in Path(name).read_text().splitlines())
                 for name in sys.argv[1:])
print(second - first)
