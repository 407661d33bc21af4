"""Requires that the report shows fused runs for each forall marked FUSED, and none for each marked ALONE.

    check_fused.py SOURCE REPORT
"""
import json
import sys
from pathlib import Path

source, report = map(Path, sys.argv[1:])
loops = [json.loads(line) for line in report.read_text().splitlines()]
faults = []
for number, text in enumerate(source.read_text().splitlines(), 1):
    own = [loop for loop in loops if loop["line"] == number and Path(loop["file"]).name == source.name]
    is_fused = any(loop["fused_runs"] > 0 for loop in own)
    if text.endswith(("// FUSED", "// ALONE")) and (not own or is_fused != text.endswith("// FUSED")):
        faults.append(f"line {number}: {text}: {own}")
sys.exit("\n".join(faults) or 0)
