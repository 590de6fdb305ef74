"""The fault harness's short run: every fault once."""

from tests.support import servers
from tests.support.deployment import Deployment
from tests.support.faults import workload
from tests.support.faults.harness import Harness

LEASE = 2


def test_no_fault_loses_or_changes_a_result(tmp_path):
    works = workload.build(tmp_path / "inputs", seed=0)
    with (
        servers.running(tmp_path) as own,
        Deployment(own, tmp_path, lease_seconds=LEASE, chunk_scale=0.1) as deployment,
    ):
        report = Harness(deployment, works, LEASE).run(faults=12, seed=0)
    assert report.wrong == []
    assert len(report.faults) == 15 and report.jobs.keys() == works.keys()
    assert report.executions > report.tasks
    assert not [c.log for c in deployment.commands if servers.PASSWORD in c.log.read_text()]
