"""The `stratir` command."""

import signal
import sys

from stratir._native import run_command


def main() -> int:
    """Run the command on the process's arguments, and return its exit status."""
    # Python would only note a Ctrl-C, and act on it once the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # `-P` keeps a `stratir` in the working folder from being taken for this package.
    return run_command([sys.executable, "-P", "-m", "stratir"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
