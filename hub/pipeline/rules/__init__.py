"""Extract decisions, constraints and rejected approaches from a person's turn, without a model."""

from hub.pipeline.rules.extraction import Claim, extract

__all__ = ["Claim", "extract"]
