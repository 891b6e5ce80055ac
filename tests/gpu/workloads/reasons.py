"""reasons.py NAME good|bad [STEPS]: PyTorch loops whose kernels get slower for one reason each.

It prints a digest of a part of the last result.
"""

import hashlib
import sys
from typing import Callable

import torch

Step = Callable[[], torch.Tensor]


def size(bad: bool) -> Step:
    """The same code gets twice the rows."""
    scores = torch.rand(16384 if bad else 8192, 8192, device="cuda")
    other = torch.rand(8192, 8192, device="cuda")

    def step() -> torch.Tensor:
        other.neg_()
        return scores.sigmoid()

    return step


def tensor_cores(bad: bool) -> Step:
    torch.backends.cuda.matmul.allow_tf32 = not bad
    weights = torch.rand(4096, 4096, device="cuda")
    return lambda: (weights @ weights).relu()


def channels_last(bad: bool) -> Step:
    layout = torch.contiguous_format if bad else torch.channels_last
    layers = [torch.nn.Conv2d(64, 64, 3, padding=1, bias=False) for _ in range(4)]
    model = torch.nn.Sequential(*layers, torch.nn.ReLU()).cuda().half().requires_grad_(False)
    for weight in model.parameters():
        weight.data = weight.data.contiguous(memory_format=layout)
    images = torch.rand(64, 64, 112, 112, device="cuda").half().contiguous(memory_format=layout)
    return lambda: model(images)


def attention(bad: bool) -> Step:
    torch.backends.cuda.enable_flash_sdp(not bad)
    torch.backends.cuda.enable_mem_efficient_sdp(False)
    torch.backends.cuda.enable_cudnn_sdp(False)
    tokens = torch.rand(8, 16, 1024, 64, device="cuda").half()
    return lambda: torch.nn.functional.scaled_dot_product_attention(tokens, tokens, tokens).relu()


def convolution(bad: bool) -> Step:
    torch.backends.cudnn.enabled = not bad
    layer = torch.nn.Conv2d(64, 64, 3, padding=1).cuda().requires_grad_(False)
    images = torch.rand(16, 64, 112, 112, device="cuda")
    return lambda: layer(images).relu()


def training(bad: bool) -> Step:
    """Backward kernels, which autograd launches from a thread of its own."""
    model = torch.nn.Sequential(torch.nn.Linear(2048, 2048), torch.nn.Dropout(), torch.nn.GELU())
    optimizer = torch.optim.SGD(model.cuda().parameters(), lr=0.01)
    batch = torch.rand(8192 if bad else 4096, 2048, device="cuda")

    def step() -> torch.Tensor:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
        return next(model.parameters()).detach()

    return step


if __name__ == "__main__":
    torch.manual_seed(0)
    run_step = globals()[sys.argv[1]](sys.argv[2] == "bad")
    for _ in range(int(sys.argv[3]) if len(sys.argv) > 3 else 200):
        result = run_step()
        torch.cuda.synchronize()
    print(hashlib.sha256(result.flatten()[::101].cpu().numpy().tobytes()).hexdigest())
