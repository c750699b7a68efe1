"""The real server, started as a user would start it."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served():
    command = [sys.executable, "-m", "dicewright", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
