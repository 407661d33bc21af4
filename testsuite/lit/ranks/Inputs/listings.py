"""Writes Matrix Market files that are long enough for three ranks to take two turns at parsing them."""
import gzip
from pathlib import Path

N = 110000
lines = [f"{k * 7 % N + 1} {k * 7 % N // (k % 5 + 1) + 1} {k % 9}.03125000000000 {k % 4}" for k in range(N)]
lines[50000] += " % a remark\n"


def text(entries: list[str], end: str = "\n") -> bytes:
    head = ["%%MatrixMarket matrix coordinate complex symmetric", f"{N} {N} {N}"]
    return "\n".join(head + entries).replace("\n", end).encode()


Path("plain.mtx").write_bytes(text(lines))
Path("crlf.mtx").write_bytes(text(lines, "\r\n"))
Path("packed.mtx.gz").write_bytes(gzip.compress(text(lines, "\r"), 1))
Path("word.mtx").write_bytes(text(lines[:70000] + ["1 x"] + lines[70001:-1] + ["y"]))
Path("mirror.mtx").write_bytes(text(lines[:-2] + [f"5 {N} 1 1", f"{N} 5 1 1"]))
Path("short.mtx").write_bytes(text(lines[:-1]))
Path("long.mtx").write_bytes(text(lines + lines[:9]))
Path("cut.mtx.gz").write_bytes(Path("packed.mtx.gz").read_bytes()[:-200000])
