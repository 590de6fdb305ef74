"""Downloads, from a hub of our own."""

import pytest
from huggingface_hub import constants

from fewmark_shared.errors import ModelError
from fewmark_shared.options import Pretrained
from fewmark_worker.runtime.hub import download
from tests.support import hub

WEIGHTS = bytes(4_000_000)


@pytest.fixture
def model(tmp_path, monkeypatch):
    """The folder that the hub serves. The cache is empty."""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "2")
    (folder := tmp_path / "model").mkdir()
    (folder / "model.safetensors").write_bytes(WEIGHTS)
    (folder / "pytorch_model.bin").write_bytes(b"a pickle")
    return folder


@pytest.mark.parametrize("stalls", ["at once", "halfway"])
def test_a_stalled_hub_is_given_up_and_leaves_no_half_model(model, monkeypatch, stalls):
    with hub.serving(model, stalls) as mirror:
        monkeypatch.setenv("HF_ENDPOINT", mirror.url)
        with pytest.raises(ModelError, match=r"sent nothing for 2 s.*HF_ENDPOINT"):
            download(Pretrained(hub.NAME), print)
        mirror.go_on.set()
        monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "60")
        states = []
        folder = download(Pretrained(hub.NAME), states.append)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
        "model.safetensors": WEIGHTS
    }
    assert states[-1].endswith(" of 4 MB")
    assert download(Pretrained(hub.NAME), pytest.fail) == folder


def test_offline_a_missing_model_says_where_it_belongs(model, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=r"HF_HUB_OFFLINE is set: copy it into .*cache"):
        download(Pretrained(hub.NAME), print)
