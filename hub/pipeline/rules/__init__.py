"""Extract claims without a model."""

from hub.pipeline.rules.extraction import MAX_CLAIMS, Claim, extract

__all__ = ["MAX_CLAIMS", "Claim", "extract"]
