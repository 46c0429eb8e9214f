"""Stores accounts and their tokens. Only hashes of passwords and tokens are kept."""

from datetime import datetime
from hashlib import sha256

from sqlalchemy import Column, Connection, ForeignKey, String, Table, select

from builder.store.base import UtcDateTime, metadata, now
from contract.access import User

users = Table(
    "users",
    metadata,
    Column("name", String, primary_key=True),
    Column("role", String, nullable=False),
    Column("password", String, nullable=False),
)
user_tokens = Table(
    "user_tokens",
    metadata,
    Column("digest", String, primary_key=True),
    Column("name", ForeignKey(users.c.name), nullable=False, index=True),
    Column("expires", UtcDateTime),  # Browser tokens expire, and personal tokens do not.
)


def every(connection: Connection) -> dict[str, User]:
    rows = connection.execute(select(users.c.name, users.c.role).order_by(users.c.name))
    return {row.name: User(name=row.name, role=row.role) for row in rows}


_ANY = select(users.c.name).limit(1)


def exist(connection: Connection) -> bool:
    return connection.scalar(_ANY) is not None


def password_of(connection: Connection, name: str) -> str | None:
    found: str | None = connection.scalar(select(users.c.password).where(users.c.name == name))
    return found


def add(connection: Connection, user: User, password: str) -> None:
    connection.execute(users.insert(), {"name": user.name, "role": user.role, "password": password})


def change(connection: Connection, name: str, **values: str) -> None:
    connection.execute(users.update().where(users.c.name == name).values(**values))


def remove(connection: Connection, name: str) -> None:
    drop_tokens(connection, name)
    connection.execute(users.delete().where(users.c.name == name))


def add_token(connection: Connection, name: str, token: str, expires: datetime | None) -> None:
    connection.execute(user_tokens.delete().where(user_tokens.c.expires <= now()))
    connection.execute(user_tokens.insert(), {"digest": digest(token), "name": name, "expires": expires})


def drop_tokens(connection: Connection, name: str, *, only_personal: bool = False) -> None:
    theirs = user_tokens.delete().where(user_tokens.c.name == name)
    connection.execute(theirs.where(user_tokens.c.expires.is_(None)) if only_personal else theirs)


def drop_token(connection: Connection, token: str) -> None:
    connection.execute(user_tokens.delete().where(user_tokens.c.digest == digest(token)))


def for_token(connection: Connection, token: str) -> User | None:
    current = user_tokens.c.expires.is_(None) | (user_tokens.c.expires > now())
    query = select(users.c.name, users.c.role).join(user_tokens).where(user_tokens.c.digest == digest(token), current)
    row = connection.execute(query).first()
    return User(name=row.name, role=row.role) if row else None


def digest(token: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return sha256(token.encode(errors="replace")).hexdigest()
