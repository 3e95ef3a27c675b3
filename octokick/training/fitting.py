"""Fitting the networks to recorded games, with PyTorch."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from octokick.core.structs import Vector
from octokick.player.network import KEPT, LOST, NETWORK_COUNT, SUCCESS, Network
from octokick.training.experience import Sample
from octokick.training.returns import compute_targets

type _Weights = dict[str, torch.Tensor]
_LEARNING_RATE, _WEIGHT_DECAY, _BATCH_SIZE = 2e-3, 0.01, 1024
_VALUE_FLOOR = 0.03  # Errors are weighted by 1 / (|value| + this), so that those near the goals do not dominate.


def create_networks(rng: np.random.Generator) -> Vector[Network]:
    """Random hidden layers, with outputs of zero."""
    networks = Network.create_array(NETWORK_COUNT)
    for name in ("first_weights", "second_weights"):
        networks[name] = rng.normal(0.0, networks[name].shape[1] ** -0.5, networks[name].shape)
    return networks


def run_networks(weights: _Weights, features: torch.Tensor) -> torch.Tensor:
    first = torch.addmm(weights["first_biases"], features, weights["first_weights"]).relu()
    second = torch.addmm(weights["second_biases"], first, weights["second_weights"]).relu()
    return second @ weights["output_weights"] + weights["output_biases"]


def load_weights(network: Network) -> _Weights:
    return {name: torch.tensor(network[name], requires_grad=True) for name in Network.dtype.names or ()}


def fit_networks(
    networks: Vector[Network],
    samples: Vector[Sample],
    epoch_count: int,
    rng: np.random.Generator,
    rate_factor: float = 1.0,
) -> Vector[Network]:
    """The targets are computed again before each epoch, so that values propagate back from the goals."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)  # The matrices are too small to share.
    try:
        weights = [load_weights(network) for network in networks]
        parameters = [tensor for each in weights for tensor in each.values()]
        optimizer = torch.optim.AdamW(parameters, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
        features = torch.from_numpy(np.ascontiguousarray(samples["features"].swapaxes(0, 1)))
        for epoch in range(epoch_count):
            decay = min(1.5 * (1.0 - epoch / epoch_count), 1.0) ** 2
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(rate_factor, 1.0) * decay
            with torch.enable_grad():  # The caller may have turned gradients off.
                _run_epoch(weights, optimizer, samples, features, rng)
    finally:
        torch.set_num_threads(thread_count)
    fitted = Network.create_array(NETWORK_COUNT)
    for network, each in zip(fitted, weights, strict=True):
        for name, tensor in each.items():
            network[name] = tensor.detach().numpy()
    return fitted


def _run_epoch(
    weights: list[_Weights],
    optimizer: torch.optim.Optimizer,
    samples: Vector[Sample],
    features: torch.Tensor,
    rng: np.random.Generator,
) -> None:
    is_shot, is_trainable = (torch.tensor(samples[name].copy()) for name in ("is_shot", "is_trainable"))
    with torch.no_grad():
        logits, kept, lost = map(run_networks, weights, features, strict=True)
        values = torch.lerp(lost, torch.where(is_shot, 1.0, kept), logits.sigmoid())
    successes, returns = map(torch.from_numpy, compute_targets(samples, values.numpy()))
    sample_weights = {
        SUCCESS: is_trainable,
        KEPT: is_trainable * ~is_shot * successes / (kept.abs() + _VALUE_FLOOR),
        LOST: is_trainable * (1.0 - successes) / (lost.abs() + _VALUE_FLOOR),
    }
    for index, sample_weight in sample_weights.items():
        order = torch.from_numpy(rng.permutation(np.flatnonzero(sample_weight.numpy())))
        for start in range(0, len(order), _BATCH_SIZE):
            batch = order[start : start + _BATCH_SIZE]
            outputs = run_networks(weights[index], features[index][batch])
            if index == SUCCESS:
                loss = binary_cross_entropy_with_logits(outputs, successes[batch])
            else:
                loss = (sample_weight[batch] * (outputs - returns[batch]) ** 2).mean()
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
