"""Django's sessions. Its own store would send any cookie to Postgres, which refuses a NUL."""

from django.contrib.sessions.backends import db


class SessionStore(db.SessionStore):
    def __init__(self, session_key: str | None = None) -> None:
        is_sound = session_key and session_key.isascii() and session_key.isalnum()
        super().__init__(session_key if is_sound else None)
