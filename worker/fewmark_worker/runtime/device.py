"""Where models run, and at what precision."""

import os
import shutil
from functools import cache

import torch


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() and not unused_gpu() else "cpu")


@cache
def unused_gpu() -> str | None:
    """Why torch cannot use a GPU that this machine has, and that is not hidden on purpose."""
    if torch.cuda.is_available():
        try:
            torch.ones(1, device="cuda").add_(1).item()
        except RuntimeError as error:  # Such as a card that is older than this build's kernels.
            return f"the GPU fails: {str(error).splitlines()[0]}"
        return None
    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    if torch.version.cuda is None:
        return "torch is the CPU build"
    return f"the NVIDIA driver offers no GPU to CUDA {torch.version.cuda}"


@cache
def fast_dtype() -> torch.dtype:
    """Sixteen bits where the hardware computes in them, as emulation is slower than fp32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    native = _instructions() == "AVX512" and torch.cpu.get_capabilities()["avx512_bf16"]
    return torch.bfloat16 if native else torch.float32


def has_onednn() -> bool:
    on_x86 = device().type == "cpu" and _instructions() in ("AVX2", "AVX512")
    return on_x86 and torch.backends.mkldnn.is_available()


def gains_by_int8() -> bool:
    """Whether int8 is worth its error. Where there is bf16, it is little faster."""
    return has_onednn() and fast_dtype() == torch.float32


def _instructions() -> str:
    """The best that the processor has, unless ATEN_CPU_CAPABILITY names a lesser set."""
    return torch.backends.cpu.get_cpu_capability()
