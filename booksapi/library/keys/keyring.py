"""A library's keys and their tokens: making, finding, exchanging and revoking them."""

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from booksapi.access import AGENT, Grant, Share
from booksapi.errors import Conflict, Forbidden, NotFound, listed, shown
from booksapi.storage.folder.keys import Authorization, Key, KeyFiles, StoredToken, TokenKind
from booksapi.text.labels import has_label, name_key

TOKEN_PREFIX = "bk_"
TOKEN_SECONDS: dict[TokenKind, int] = {"code": 300, "access": 3600, "refresh": 90 * 24 * 3600}

_ID_BYTES, _SECRET_BYTES = 6, 20
_KEY_ID = re.compile(f"[0-9a-f]{{{2 * _ID_BYTES}}}")
_TOKEN = re.compile(f"{TOKEN_PREFIX}({_KEY_ID.pattern})_[0-9a-f]{{{2 * _SECRET_BYTES}}}")
# A client whose reply was lost, or that runs as two processes, sends one refresh token twice.
_SECONDS_TO_RETRY = 60
_MOST_TOKENS_KEPT = 100


class NewKey(NamedTuple):
    key: Key
    token: str  # which is shown once


class TokenPair(NamedTuple):
    access: str
    refresh: str


def is_key_token(token: str) -> bool:
    """Tell whether a token has the form of a key's."""
    return bool(_TOKEN.fullmatch(token))


def _hash_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()  # a token is random, so a slow hash would add nothing


def _new_token(key: Key, kind: TokenKind) -> tuple[str, StoredToken]:
    token = f"{TOKEN_PREFIX}{key.id}_{secrets.token_hex(_SECRET_BYTES)}"
    expires = time.time() + TOKEN_SECONDS[kind] if kind in TOKEN_SECONDS else None
    return token, StoredToken(hash=_hash_of(token), kind=kind, expires=expires)


def _matching(token: str, stored: list[StoredToken]) -> StoredToken | None:
    wanted = _hash_of(token)
    return next((each for each in stored if hmac.compare_digest(each.hash, wanted)), None)


class Keyring:
    def __init__(self, root: Path, check_folder: Callable[[], object]) -> None:
        self._files = KeyFiles(root)
        self._check_folder = check_folder

    def all_keys(self) -> list[Key]:
        self._check_folder()
        return self._files.read_all()

    def last_use(self, key: Key) -> datetime | None:
        return self._files.last_use(key)

    def is_taken(self, name: str) -> bool:
        return has_label(name, [AGENT.key_name, *(key.name for key in self.all_keys())])

    def named(self, name: str) -> Key:
        keys = self.all_keys()
        if key := next((key for key in keys if name_key(key.name) == name_key(name)), None):
            return key
        hint = f"The keys are {listed([key.name for key in keys])}." if keys else "`booksapi key add` makes one."
        raise NotFound("key_not_found", f"There is no key {shown(name)}.", hint)

    def add(self, name: str, share: Share, days: int | None, authorization: Authorization | None) -> NewKey:
        """Make a key. Its token is a code to exchange if an OAuth client asked for it, and else lasts as it does."""
        now = datetime.now(UTC)
        expires = now + timedelta(days) if days else None
        key_id = secrets.token_hex(_ID_BYTES)
        key = Key(id=key_id, name=name, share=share, made=now, expires=expires, authorization=authorization)
        token, stored = _new_token(key, "code" if authorization else "lasting")
        self._check_folder()
        with self._files.changing():
            if self.is_taken(name):
                raise Conflict("key_exists", f"The name {shown(name)} is taken.", "Choose another, or revoke that key.")
            self._files.write_tokens(key, [stored])
            self._files.write(key)
        return NewKey(key, token)

    def revoke(self, key: Key) -> None:
        with self._files.changing():
            self._files.delete(key)

    def in_force(self, key_id: str) -> Key | None:
        """Find a key that has neither expired nor been revoked. Any text may be asked about."""
        key = self._files.read(key_id) if _KEY_ID.fullmatch(key_id) else None
        if key is None:
            self._check_folder()  # or a volume that has gone would make every client throw its tokens away
        return None if key is None or key.has_expired else key

    def _stored_tokens(self, key: Key) -> list[StoredToken]:
        return [each for each in self._files.tokens(key) if each.expires is None or each.expires > time.time()]

    def find(self, token: str, *kinds: TokenKind) -> Key | None:
        """Find the key of a token that is of one of these kinds, and has not expired."""
        parts = _TOKEN.fullmatch(token)
        key = self.in_force(parts[1]) if parts else None
        stored = _matching(token, self._stored_tokens(key)) if key else None
        return key if stored and stored.kind in kinds else None

    def use(self, key: Key) -> Grant:
        """Give a key's grant, and record that it was used."""
        self._files.mark_use(key)
        return key.grant

    def use_named(self, name: str) -> Grant:
        """Like `use`, for a caller that can read the folder, and so needs no token."""
        key = self.named(name)
        if key.has_expired:
            raise Forbidden("key_expired", f"The key {shown(key.name)} has expired.", "Revoke it, and make it again.")
        return self.use(key)

    def exchange(self, token: str) -> TokenPair | None:
        """Give new tokens for a code or a refresh token.

        One that comes a second time has been copied, and nobody can tell by whom, so its key is revoked.
        """
        with self._files.changing():
            key = self.find(token, "code", "refresh")
            stored = self._stored_tokens(key) if key else []
            if not (key and (sent := _matching(token, stored))):
                return None
            if sent.spent and (sent.kind == "code" or time.time() - sent.spent > _SECONDS_TO_RETRY):
                self._files.delete(key)
                return None
            sent.spent = sent.spent or time.time()
            (access, stored_access), (refresh, stored_refresh) = _new_token(key, "access"), _new_token(key, "refresh")
            self._files.write_tokens(key, [*stored, stored_access, stored_refresh][-_MOST_TOKENS_KEPT:])
        return TokenPair(access, refresh)
