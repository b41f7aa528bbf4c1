"""stopwatch.py REPORT COMMAND...: run a command, and write its seconds and megabytes to a file."""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds, megabytes = (
    time.perf_counter() - start,
    usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
)
os.write(os.open(sys.argv[1], os.O_WRONLY), f"[{seconds}, {megabytes}]".encode())
sys.exit(os.waitstatus_to_exitcode(status))
