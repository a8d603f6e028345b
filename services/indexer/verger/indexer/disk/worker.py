"""The program of a worker process: it makes the calls that `workers.py` sends it, in order.

It ends when its input closes, so it does not outlast a parent that was killed.
"""

import os
import pickle
import sys
from contextlib import suppress

from verger.shared.heap import collect_less_often

LENGTH_BYTES = 8


def main() -> None:
    collect_less_often()
    # Requests come first, and so does tantivy's one thread, which would be left working alone.
    os.nice(5)
    calls, results = sys.stdin.buffer, sys.stdout.buffer
    with suppress(EOFError):
        while call := pickle.load(calls):
            result = pickle.dumps(call(), pickle.HIGHEST_PROTOCOL)
            results.writelines((len(result).to_bytes(LENGTH_BYTES), result))
            results.flush()


if __name__ == "__main__":
    main()
