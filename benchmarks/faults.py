"""`python -m benchmarks.faults --faults 100`. It needs no data and no download of a model."""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from fewmark_shared.settings import Settings
from tests.support import network, servers
from tests.support.deployment import Deployment
from tests.support.faults import workload
from tests.support.faults.harness import Harness

_CHUNK_SCALE = 0.1
_RECOVERY_SECONDS = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lease", type=float, default=Settings.read().lease_seconds)
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the logs")
    parser.add_argument("--network", action="store_true", help="over TCP, with a link to cut")
    parser.add_argument("--broker", type=Path, help="a program for Valkey's part, as redis-server")
    given, start = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        works = workload.build(folder / "inputs", given.seed)
        settings = {"lease_seconds": given.lease, "chunk_scale": _CHUNK_SCALE}
        with (
            network.linked() if given.network else nullcontext() as link,
            servers.running(folder, link, given.broker) as own,
            Deployment(own, folder, **settings) as deployment,
        ):
            report = Harness(deployment, works, given.lease).run(given.faults, given.seed)
    print(f"\n{report.faults.total()} faults in {time.monotonic() - start:.0f} s")
    for name, count in sorted((report.faults + report.jobs).items()):
        print(f"{count:6} {name}{' jobs' * (name in works)}")
    print(f"{report.rows:,} rows, {report.tasks} tasks, {report.executions} executions")
    wrong = report.wrong
    if seconds := report.recoveries:
        print(
            f"work resumed after {len(seconds)} deaths of a worker in "
            f"{statistics.median(seconds):.1f} s (median), {max(seconds):.1f} s (worst)"
        )
        wrong += [f"work resumed only after {s:.0f} s" for s in seconds if s > _RECOVERY_SECONDS]
    if wrong:
        sys.exit("\n".join(wrong))
    print("Every row has one result, as in the undisturbed run; each training made one version.")
    print("Every mark was recorded once.")


if __name__ == "__main__":
    main()
