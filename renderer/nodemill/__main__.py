"""The program. Its imports and its fleets are many small objects without cycles, which the collector need not scan."""

import gc
import sys


def run() -> int:
    gc.set_threshold(200_000)
    from nodemill.cli import main

    try:
        status = main()
    except Exception as error:
        import traceback

        # Python would exit with 1, which pipelines read as a plan that failed its gate. The message may hold a secret.
        traceback.print_tb(error.__traceback__)
        print(f"error: nodemill has crashed with {type(error).__name__}; please report this", file=sys.stderr)
        return 2
    gc.freeze()  # or all of them are scanned at exit
    return status


if __name__ == "__main__":
    raise SystemExit(run())
