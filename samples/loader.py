"""Computes gradients on images that a DataLoader's workers prepare."""

import argparse

import torch
from torch.utils.data import DataLoader

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--bad", action="store_true", help="remove noise from each image")
bad = parser.parse_args().bad


def remove_noise(image: torch.Tensor) -> torch.Tensor:
    patches = torch.nn.functional.pad(image, (1, 1, 1, 1)).unfold(1, 3, 1).unfold(2, 3, 1)
    return patches.flatten(3).median(3).values


class Images:
    def __len__(self) -> int:
        return 16 * 40

    def __getitem__(self, index: int) -> torch.Tensor:
        image = torch.full((3, 96, 96), index % 7 / 7)
        return remove_noise(image) if bad else image


torch.manual_seed(0)
layers = [torch.nn.Conv2d(3, 256, 3)] + [torch.nn.Conv2d(256, 256, 3) for _ in range(6)]
model = torch.nn.Sequential(*layers).cuda()
for images in DataLoader(Images(), batch_size=16, num_workers=2, pin_memory=True):
    model.zero_grad()
    loss = model(images.cuda(non_blocking=True)).square().mean()
    loss.backward()
    latest = loss.item()
print(f"loss {latest:.3f}")
