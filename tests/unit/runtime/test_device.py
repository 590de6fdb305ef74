"""A GPU that torch cannot use is named, and passed over."""

import pytest
import torch

from fewmark_worker.runtime.device import unused_gpu

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="this machine's GPU works")


@pytest.mark.parametrize(
    ("cuda", "visible", "cause"),
    [
        (None, "0", "torch is the CPU build"),
        ("13.0", "0", "the NVIDIA driver offers no GPU to CUDA 13.0"),
        ("13.0", "", None),
    ],
)
def test_the_cause_is_named_unless_the_gpu_is_hidden(tmp_path, monkeypatch, cuda, visible, cause):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert unused_gpu.__wrapped__() is None
    (tmp_path / "nvidia-smi").touch(0o700)
    assert unused_gpu.__wrapped__() == cause
