"""peak.py FILE COMMAND...: runs the command, and appends its peak resident memory, in KiB, to the file."""
import resource
import subprocess
import sys

status = subprocess.run(sys.argv[2:], close_fds=False).returncode
with open(sys.argv[1], "a") as file:
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=file)
sys.exit(status)
