"""Arrays as a saved team holds them."""

import math
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from octokick.core.errors import OctokickError
from octokick.core.files import Model
from octokick.core.structs import Array, Vector
from octokick.player.network import NETWORK_COUNT, Network

SHIPPED_NETWORKS_PATH = Path(__file__).with_name("champion_networks.json")
_NETWORK_VERSION: Literal[1] = 1
_MAX_WEIGHT = 1e6  # Below it, no output overflows.


class StoredArray(Model):
    shape: Annotated[tuple[Annotated[int, Field(ge=1)], ...], Field(min_length=1, max_length=32)]
    values: list[float]

    @model_validator(mode="after")
    def _validate_size(self) -> Self:
        if len(self.values) != math.prod(self.shape):
            raise ValueError(f"{len(self.values)} values do not fill the shape {self.shape}")
        return self


class StoredNetworks(Model):
    version: Literal[1]
    """Of the features and the layers."""
    arrays: dict[str, StoredArray]


def serialize_arrays(arrays: dict[str, Array]) -> dict[str, object]:
    return {name: {"shape": array.shape, "values": array.ravel().tolist()} for name, array in arrays.items()}


def fill_arrays(arrays: dict[str, Array], stored: dict[str, StoredArray], path: Path, owner: str) -> None:
    shapes = {name: array.shape for name, array in arrays.items()}
    if {name: array.shape for name, array in stored.items()} != shapes:
        raise OctokickError(f"{path} is damaged: {owner} should have the arrays {shapes}.")
    for name, array in arrays.items():
        array[:] = np.reshape(stored[name].values, array.shape)


def serialize_networks(networks: Vector[Network]) -> dict[str, object]:
    return {"version": _NETWORK_VERSION, "arrays": serialize_arrays(_split_fields(networks))}


def read_networks(stored: StoredNetworks, path: Path) -> Vector[Network]:
    if any(abs(value) > _MAX_WEIGHT for array in stored.arrays.values() for value in array.values):
        raise OctokickError(f"{path} is damaged: a weight of its networks exceeds {_MAX_WEIGHT:g}.")
    fill_arrays(_split_fields(networks := Network.create_array(NETWORK_COUNT)), stored.arrays, path, "its networks")
    return networks


@cache
def load_shipped_networks() -> Vector[Network]:
    """The champion's, in the form of a saved team's `networks`."""
    return read_networks(StoredNetworks.model_validate_json(SHIPPED_NETWORKS_PATH.read_bytes()), SHIPPED_NETWORKS_PATH)


def _split_fields(networks: Vector[Network]) -> dict[str, Array]:
    return {name: networks[name] for name in Network.dtype.names or ()}
