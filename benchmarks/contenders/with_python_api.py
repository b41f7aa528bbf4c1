"""with_python_api.py JOB: what a command does, through Python. Importing labelgauge is not timed."""

import json
import sys
import time

import labelgauge as lg

command, arguments, options = json.loads(sys.argv[1])
function = lg.check if command == "show" else getattr(lg, command)
start = time.perf_counter()
if command == "show":
    function(arguments).show(options["image"]).savefig(options["output"])
elif command in ("plan", "compare"):
    function(*arguments, **options)
else:
    output = options.pop("output", None)
    result = function(*(arguments[0], arguments[1:]) if command == "collect" else [arguments], **options)
    str(result)
    if output:
        result.save(output)
print(json.dumps({"seconds": time.perf_counter() - start}))
