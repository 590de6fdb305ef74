"""External servers, and deployments on them whose every part is its own command."""

import json
import shutil
from pathlib import Path

import pytest

from tests.deployment.live import Live
from tests.support import random_models
from tests.support import servers as private_servers
from tests.support.deployment import Deployment


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    with private_servers.running(tmp_path_factory.mktemp("servers")) as running:
        yield running


@pytest.fixture
def empty(servers, tmp_path):
    """A database with its tables, and no process."""
    with Deployment(servers, tmp_path, lease_seconds=3) as deployment:
        deployment.client.migrate()
        yield deployment


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return Path(random_models.masked_lm(tmp_path_factory.mktemp("encoder")).name)


@pytest.fixture(scope="session")
def lm(tmp_path_factory):
    return Path(random_models.causal_lm(tmp_path_factory.mktemp("lm")).name)


@pytest.fixture(scope="session")
def live(servers, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    troubled = shutil.copytree(encoder, folder / "troubled")
    shutil.copy(Path(__file__).with_name("troubled_model.py"), troubled)
    config = json.loads((troubled / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "troubled_model.TroubledModel"}
    (troubled / "config.json").write_text(json.dumps(config))
    with Live(servers, folder, lease_seconds=5, stall_seconds=3) as deployment:
        deployment.launch(troubled)
        yield deployment
