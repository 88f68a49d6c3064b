import threading
from contextlib import contextmanager


@contextmanager
def in_background(server):
    """Runs a server of `socketserver` until the block ends, and closes it."""
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
