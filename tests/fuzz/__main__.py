"""Mutated input must give a result or an OctokickError: `python -m tests.fuzz TRIALS [TARGET...]`.

Compiled code has no bounds checks, so run it with NUMBA_BOUNDSCHECK=1 or NUMBA_DISABLE_JIT=1.
"""

import faulthandler
import logging
import random
import resource
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from octokick.core.errors import OctokickError
from tests.fuzz import arguments, files, messages

MAX_BYTES, TIMEOUT_SECONDS = 3 * 2**30, 5
TARGETS = {
    "logs": files.create_logs_target,
    "files": files.create_files_target,
    "senses": messages.create_senses_target,
    "commands": messages.create_commands_target,
    "clients": messages.create_clients_target,
    "live": messages.create_live_target,
    "options": arguments.create_options_target,
    "packages": arguments.create_packages_target,
    "batches": arguments.create_batches_target,
}


def run_targets(trial_count, names):
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    logging.disable(logging.WARNING)  # The server logs each refusal.
    for name in names or TARGETS:
        with TemporaryDirectory() as directory:
            run_trial, refused_count = TARGETS[name](Path(directory)), trial_count
            for seed in range(trial_count):
                timeout = TIMEOUT_SECONDS if seed > 200 else 300  # The first trials compile.
                faulthandler.dump_traceback_later(timeout, exit=True)
                with suppress(OctokickError):
                    run_trial(random.Random(seed))
                    refused_count -= 1
            faulthandler.cancel_dump_traceback_later()
        print(f"{name}: {trial_count} inputs, {refused_count} refused", flush=True)


if __name__ == "__main__":
    run_targets(int(sys.argv[1]), sys.argv[2:])
