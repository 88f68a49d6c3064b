"""Erase text for good, from every layer that may hold it."""

from hub.purging.entries import purge

__all__ = ["purge"]
