"""The app as it is installed."""

import signal
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import httpx
from hatchling.builders.wheel import WheelBuilder

from tests.stack.commands import command, environment

ROOT = Path(__file__).parents[3]


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in found}


def test_serve_runs_from_a_wheel_and_stops_on_ctrl_c(client, home, tmp_path):
    builder, installed = WheelBuilder(str(ROOT)), tmp_path / "installed"
    (wheel,) = builder.build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(installed)
    for package in map(Path, builder.config.packages):
        assert files_in(installed / package.name) == files_in(ROOT / package)
    apart = {"env": environment(home) | {"PYTHONPATH": str(installed)}, "cwd": tmp_path}
    where = [sys.executable, "-c", "import fewmark; print(fewmark.__file__)"]
    assert subprocess.check_output(where, text=True, **apart).startswith(str(installed))

    client.connection.expect_work()  # Or the other tests' workers would run from this wheel.
    line = command("serve", "--port", 0, "--no-browser", "--user", "owner")
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, **apart) as served:
        try:
            link = next(said for said in served.stdout if "/login/" in said).split()[-1]
            assert link.startswith("http://127.0.0.1:")
            with httpx.Client(follow_redirects=True, timeout=120, trust_env=False) as browser:
                home_page = browser.get(link)
                assert "Try the demo exam" in home_page.text
                assert browser.get(home_page.url.join("/static/marking.js")).is_success
        finally:
            served.send_signal(signal.SIGINT)
    assert served.returncode == 0
