"""A pretrained speech encoder as a bank: its layers are the channels. PyTorch is imported only when one is named."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

import numpy as np

from spoofmap.core.errors import SpoofmapError
from spoofmap.core.features.bank import Measure
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.outside.reference import OutsideBank
from spoofmap.core.support import Floats, saved

if TYPE_CHECKING:
    from spoofmap.core.features.outside.network import Network


@saved("Encoder")
@dataclass(frozen=True)
class Encoder(OutsideBank):
    model: str
    revision: str
    """The hub's commit, or a digest of a folder's weights."""
    size: int
    width: int
    network: Network | None = field(default=None, compare=False, repr=False)

    name, title, stops_early = "encoder", "Your encoder", True
    channel_word = "layer"
    about_measures = "A layer gives a row of numbers every 20 ms, and a clip the mean and spread of each."

    @classmethod
    def named(cls, name: str) -> Self:
        """A folder, or a model of the Hugging Face hub as `NAME` or `NAME@REVISION`, downloaded if need be."""
        if not (find_spec("torch") and find_spec("transformers")):
            raise SpoofmapError(
                "An encoder needs PyTorch and transformers: pip install '.[neural]', in spoofmap's folder."
            )
        from spoofmap.core.features.outside.network import open_network

        network = open_network(name)
        return cls(network.name, network.revision, network.depth, network.width, network)

    @cached_property
    def about(self) -> str:  # type: ignore[override]
        return f"The hidden states of {self.model}. Low layers keep more of the sound, and high ones of the words."

    @cached_property
    def measures(self) -> dict[str, Measure]:  # type: ignore[override]
        return {
            "mean": Measure("Mean", "Each unit's mean over the clip", self.width),
            "spread": Measure("Spread", "Each unit's standard deviation over the clip", self.width),
        }

    @property
    def words(self) -> tuple[str, ...]:
        return "--encoder", self.model if self.revision.startswith("weights ") else f"{self.model}@{self.revision}"

    @property
    def usual_channels(self) -> str:
        return str(max(self.size // 2, 1))

    def channels(self, size: int) -> list[str]:
        return [f"layer {number}" for number in range(1, size + 1)]

    def stands_for(self, saved: Self) -> bool:
        return self.revision == saved.revision

    def span(self, wanted: range) -> range:
        return range(wanted.stop)

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        assert self.network
        return np.reshape(self.network.pool([clip.samples for clip in clips], channels.stop), (len(clips), 1, -1))
