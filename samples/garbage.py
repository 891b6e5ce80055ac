"""Answers requests with a small network."""

import argparse
import gc

import torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--bad", action="store_true", help="collect garbage after each request")
bad = parser.parse_args().bad

torch.manual_seed(0)
model = torch.nn.Sequential(*(torch.nn.Linear(4096, 4096) for _ in range(8))).cuda()
requests = torch.randn(1024, 4096, device="cuda")


def release_memory() -> None:
    if bad:
        gc.collect()


with torch.no_grad():
    for _ in range(40):
        score = model(requests).mean().item()
        release_memory()
print(f"score {score:.3f}")
