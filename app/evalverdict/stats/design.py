"""How many independent units lie behind an estimate, and what more of them would bring."""

from typing import NamedTuple


class Design(NamedTuple):
    """One sample, or two independent ones. The estimate's variance is the sum of their variances over their sizes."""

    sizes: tuple[float, ...]
    variances: tuple[float, ...]
    """Of one unit in each sample, on any common scale."""

    @property
    def information(self) -> float:
        return 1 / sum(variance / size for size, variance in zip(self.sizes, self.variances, strict=True))

    def grown(self, growth: float) -> "Design":
        """With `growth` times as much in the smaller sample. The larger is only brought up to the same size."""
        least = min(self.sizes) * growth
        return Design(tuple(max(size, least) for size in self.sizes), self.variances)
