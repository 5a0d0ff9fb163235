"""The sessions of browsers that have signed in."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

from itsdangerous import BadSignature, TimestampSigner

from booksapi.files import file_errors, write_whole

SESSION_COOKIE = "booksapi_session"
SESSION_SECONDS = 90 * 24 * 3600
_ID_BYTES = 16


class Sessions:
    """A cookie is a random id, signed with the token, so it is void once that changes.

    Signing out leaves a file named by the id in the library's folder, where every worker and every later server sees
    it. Signing in writes nothing, so that it works on a folder that is full or read-only.
    """

    def __init__(self, library_folder: Path, library_id: str) -> None:
        self._ended = library_folder / ".signed-out"
        self._library_id = library_id

    def _signer(self, token: str) -> TimestampSigner:
        # No caller knows the library's id, so cookies are no way of trying tokens.
        return TimestampSigner(token, salt=self._library_id, key_derivation="hmac", digest_method="sha256")

    def begin(self, token: str) -> str:
        """Make the cookie of a new session."""
        return self._signer(token).sign(secrets.token_hex(_ID_BYTES)).decode()

    def id_of(self, cookie: str, token: str) -> str | None:
        """Return the session's id, if the cookie was made with this token and has not expired."""
        with suppress(BadSignature):
            return self._signer(token).unsign(cookie.encode(errors="replace"), SESSION_SECONDS).decode()
        return None

    def has_ended(self, session_id: str) -> bool:
        with file_errors():
            return (self._ended / session_id).exists()

    def end(self, session_id: str) -> None:
        """End a session, and forget the ended ones whose cookies have expired."""
        with file_errors():
            write_whole(self._ended / session_id, b"")
        for path in self._ended.iterdir():
            with suppress(OSError):  # another worker may be doing the same
                if time.time() - path.stat().st_mtime > SESSION_SECONDS:
                    path.unlink()
