"""A client for a Memory Hub, on the standard library alone.

Public are `Client`, `ClientError` and the types in `hub.client.results`. They load on first use,
so that a hook does not wait for them.
"""

TYPE_CHECKING = False  # as typing's, without the time to import that
if TYPE_CHECKING:
    from hub.client.api import Client
    from hub.client.http import ClientError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from hub.client import api

        return getattr(api, name)


__all__ = ["Client", "ClientError"]
