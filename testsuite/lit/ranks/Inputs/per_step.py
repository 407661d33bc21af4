"""Prints what each loop sends in one run, from the reports of a shorter and a longer solve."""
import json
import sys

shorter, longer = ([json.loads(line) for line in open(path)] for path in sys.argv[1:])
for few, many in zip(shorter, longer, strict=True):
    if runs := many["runs"] - few["runs"]:
        messages, sent = ((many[field] - few[field]) / runs for field in ("messages", "transfer_bytes"))
        print(f"{many['format']}: {messages:g} messages, {sent:g} bytes, imbalance {many['imbalance']:.1f}")
