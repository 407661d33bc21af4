"""Usage: packed_once.py REPORT LINES. The report has that many lines of sparse loops, each packed once and then used."""
import json
import sys
from pathlib import Path

loops = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
sparse = [loop for loop in loops if loop["format"] != "dense"]
if len(sparse) != int(sys.argv[2]) or any(loop["packs"] != 1 or loop["packed_runs"] < 0.85 * loop["runs"] for loop in sparse):
    sys.exit(f"error: wanted {sys.argv[2]} loops that were packed once and ran from that copy:\n{sparse}")
