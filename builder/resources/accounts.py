"""Manages user accounts, roles and tokens. Signing in is required once any account exists.

Only hashes of passwords and tokens are stored.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from secrets import token_urlsafe
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from builder.store import audit_log
from builder.store.base import digest, now
from builder.store.database import Database
from builder.store.tables import user_tokens, users
from contract.access import LOCAL, OUTSIDE, Role, User
from contract.errors import BadInput, NotFound
from contract.wording import hint

if TYPE_CHECKING:
    from argon2 import PasswordHasher

NAME = re.compile(r"[a-z0-9][a-z0-9_.@+-]{0,79}")
RESERVED = (LOCAL, OUTSIDE, "replay")
MIN_PASSWORD_LENGTH, MAX_PASSWORD_LENGTH = 10, 1000
SIGN_IN_LIFETIME = timedelta(days=14)


def new_token() -> str:
    return f"sf_{token_urlsafe(32)}"


def normalize_name(name: str) -> str:
    return name.strip().lower()


class Accounts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def exist(self) -> bool:
        return self._db.query(users.has)

    def listing(self) -> list[User]:
        return list(self._db.query(_users).values())

    def add(self, name: str, role: Role, password: str) -> User:
        user = User(name=normalize_name(name), role=role)
        if not NAME.fullmatch(user.name):
            raise BadInput("A name starts with a letter or digit, and has up to 80 of a to z, digits and _ . @ + -.")
        if user.name in RESERVED:
            raise BadInput(f"The name {user.name} is one that Sayflow itself acts under. Choose another.")
        hashed = _hash_password(password)
        with self._db.write() as connection:
            if user.name in _users(connection):
                raise BadInput(f"There is already a user {user.name}.")
            users.add(connection, name=user.name, role=role, password=hashed)
            _require_an_admin(connection)
            audit_log.record(connection, "account", user.name, f"Added, as {role}")
        return user

    def set_role(self, name: str, role: Role) -> None:
        with self._edit_user(name) as (connection, user):
            if role != user.role:
                users.change(connection, {"name": user.name}, role=role)
                audit_log.record(connection, "account", user.name, f"Role changed from {user.role} to {role}")

    def set_password(self, name: str, password: str) -> None:
        """Changes the password and revokes the user's tokens, since the old password may have been stolen."""
        hashed = _hash_password(password)
        with self._edit_user(name) as (connection, user):
            users.change(connection, {"name": user.name}, password=hashed)
            user_tokens.remove(connection, name=user.name)
            audit_log.record(connection, "account", user.name, "Password changed")

    def remove(self, name: str) -> None:
        with self._edit_user(name) as (connection, user):
            user_tokens.remove(connection, name=user.name)
            users.remove(connection, name=user.name)
            audit_log.record(connection, "account", user.name, "Removed")

    def personal_token(self, name: str) -> str:
        """Creates a token for scripts, replacing the previous one."""
        token = new_token()
        with self._edit_user(name) as (connection, user):
            connection.execute(user_tokens.delete().filter_by(name=user.name, expires=None))
            _add_token(connection, user.name, token, None)
            audit_log.record(connection, "account", user.name, "Personal token made")
        return token

    def sign_in(self, name: str, password: str, page_key: str = "") -> str | None:
        """Returns a token that is valid with `page_key` appended. An unknown name takes as long as a known one."""
        name = normalize_name(name)
        hashed = self._db.query(users.value, "password", name=name) if NAME.fullmatch(name) else None
        if not _matches(hashed, password):
            return None
        token = new_token()
        with self._db.write() as connection:
            if users.value(connection, "password", name=name) != hashed:  # It changed during the check.
                return None
            _add_token(connection, name, token + page_key, now() + SIGN_IN_LIFETIME)
        return token

    def sign_out(self, token: str) -> None:
        with self._db.write() as connection:
            user_tokens.remove(connection, digest=digest(token))

    def for_token(self, token: str) -> User | None:
        is_current = user_tokens.c.expires.is_(None) | (user_tokens.c.expires > now())
        query = select(users).join(user_tokens).where(user_tokens.c.digest == digest(token), is_current)
        with self._db.read() as connection:
            row = connection.execute(query).first()
        return User(name=row.name, role=row.role) if row else None

    @contextmanager
    def _edit_user(self, name: str) -> Iterator[tuple[Connection, User]]:
        with self._db.write() as connection:
            known = _users(connection)
            if normalize_name(name) not in known:
                raise NotFound(f"There is no user {name!r}.{hint(name, known)}")
            yield connection, known[normalize_name(name)]
            _require_an_admin(connection)


def _users(connection: Connection) -> dict[str, User]:
    return {row.name: User(name=row.name, role=row.role) for row in users.every(connection, "name")}


def _add_token(connection: Connection, name: str, token: str, expires: datetime | None) -> None:
    connection.execute(user_tokens.delete().where(user_tokens.c.expires <= now()))
    user_tokens.add(connection, digest=digest(token), name=name, expires=expires)


def _require_an_admin(connection: Connection) -> None:
    roles = {user.role for user in _users(connection).values()}
    if roles and "admin" not in roles:
        raise BadInput("That would leave the accounts with no admin. Give someone the role admin first.")


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    return PasswordHasher()


def _normalize_password(password: str) -> bytes:
    """Normalizes a password, since keyboards encode accents differently."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


def _hash_password(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise BadInput(f"A password has from {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH:,} characters.")
    return _hasher().hash(_normalize_password(password))


def _matches(hashed: str | None, password: str) -> bool:
    from argon2.exceptions import VerificationError

    if len(password) > MAX_PASSWORD_LENGTH:
        return False
    if hashed is None:
        _hasher().hash(_normalize_password(password))
        return False
    try:
        return _hasher().verify(hashed, _normalize_password(password))
    except VerificationError:
        return False
