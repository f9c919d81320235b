"""What the scoring loop asks of each thing that takes the engine's output."""

from abc import ABC, abstractmethod

from wakeline.base.toolkit.arrays import Table
from wakeline.models.model import Model
from wakeline.stream.output import Output
from wakeline.stream.policy import Policy


class Sink(ABC):
    """After a crash it may be given the same output again."""

    @abstractmethod
    def write(self, reports: Table, output: Output) -> None:
        """One call of the engine: what went in, and what came out."""

    def flush(self) -> None:
        """Returns once all that was written is safe. No checkpoint is made before that."""
        return

    def use_model(self, model: Model | None) -> None:
        """The model behind the output from now on."""
        return

    def use_policy(self, policy: Policy) -> None:
        """And the policy."""
        return
