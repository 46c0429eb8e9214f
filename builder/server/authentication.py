"""Maps a credential to a user: the owner of the server's token or, once there are accounts, an account's holder."""

import hmac
from math import inf
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Semaphore
from time import time

from builder.app import App
from builder.resources.accounts import Accounts, new_token, normalize_name
from builder.server.rate_limits import RateLimiter
from builder.settings import Settings
from builder.store.base import digest
from contract.access import LOCAL, User
from contract.errors import Unavailable

TOKEN_FILE = "token"
OWNER = User(name=LOCAL, role="admin")
ATTEMPTS_PER_NAME, ATTEMPTS_PER_ADDRESS, WINDOW_SECONDS = 5, 30, 300
MAX_CONCURRENT_HASHES = 2  # each takes 64 MB
SIGNATURE_LENGTH = 64
TICKET_SECONDS = 300


class Authenticator:
    def __init__(self, app: App, loopback: bool) -> None:
        """The token is accepted only on loopback, even after the last account is removed."""
        self.accounts = Accounts(app.db)
        self.token = server_token(app.settings) if loopback else None
        # Browsers share cookies between ports, so two servers on one machine need two names.
        # Servers that share a database need the same name, even if each spells the database's host differently.
        self._cookie_scope = app.db.name.rpartition("/")[2] if app.db.is_shared else str(app.settings.data.resolve())
        self._limiter, self._hashing = RateLimiter(app.db, WINDOW_SECONDS), Semaphore(MAX_CONCURRENT_HASHES)
        self.tickets = Tickets()

    def cookie_name(self, page_key: str) -> str:
        """The name depends on the page key, because one server may be open on two ports, each with its own key."""
        return f"sayflow_{digest(self._cookie_scope + page_key)[:8]}"

    def has_accounts(self) -> bool:
        return self.token is None or self.accounts.exist()

    def user(self, credential: str) -> User | None:
        """This is called for every request and socket message, so a change of role applies at once."""
        if self._is_token(credential) or self._is_signed(credential) or self.tickets.accept_as_bearer(credential):
            return None if self.accounts.exist() else OWNER
        return self.accounts.for_token(credential)

    def sign_in(self, name: str, password: str, address: str, page_key: str) -> str | None:
        """Returns the cookie if the password is right. The credential is the cookie followed by the page key."""
        if not self.has_accounts():
            given = password.strip()
            return self._signature(page_key) if self._is_token(given) or self.tickets.redeem(given) else None
        limits = {f"name {normalize_name(name)}": ATTEMPTS_PER_NAME, f"address {address}": ATTEMPTS_PER_ADDRESS}
        # The attempt is counted before the password is checked, so that parallel guesses cannot exceed the limit.
        expires_at = self._limiter.hit(limits, "Too many wrong passwords. Try again in {wait} seconds.")
        with self._hashing:
            cookie = self.accounts.sign_in(name, password, page_key)
        if cookie:
            self._limiter.refund(limits, expires_at)
        return cookie

    def _is_token(self, given: str) -> bool:
        return self.token is not None and hmac.compare_digest(digest(given), digest(self.token))

    def _is_signed(self, credential: str) -> bool:
        cookie, page_key = credential[:SIGNATURE_LENGTH], credential[SIGNATURE_LENGTH:]
        return self.token is not None and hmac.compare_digest(digest(cookie), digest(self._signature(page_key)))

    def _signature(self, page_key: str) -> str:
        return hmac.new(f"{self.token}".encode(), f"cookie {digest(page_key)}".encode(), "sha256").hexdigest()


def server_token(settings: Settings) -> str:
    """Returns the same token at every start, so that an open page stays signed in after a restart."""
    if settings.token:
        return settings.token
    if settings.database_url and settings.secret_key:  # so that every server has the same one
        return hmac.new(settings.secret_key.encode(), b"the server's token", "sha256").hexdigest()
    path = settings.data / TOKEN_FILE
    try:
        if path.exists() and (stored := path.read_text("ascii", errors="ignore").strip()):
            return stored
        with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:  # made with mode 600
            file.write(f"{(token := new_token())}\n")
        Path(file.name).replace(path)
    except OSError as error:
        raise Unavailable(f"The token file {path} cannot be used: {error.strerror}.") from error
    return token


class Tickets:
    """Short-lived substitutes for the server's token, for links that may appear in a log or a process list."""

    def __init__(self) -> None:
        self._single_use: dict[str, float] = {}
        self._reusable: dict[str, float] = {}

    def issue(self, *, single_use: bool) -> str:
        ticket = new_token()
        (self._single_use if single_use else self._reusable)[digest(ticket)] = time() + TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return time() < (self._single_use.pop(digest(ticket), 0) or self._reusable.get(digest(ticket), 0))

    def accept_as_bearer(self, ticket: str) -> bool:
        """A reusable ticket stops expiring once a script that started the server sends it as its token."""
        if is_valid := time() < self._reusable.get(digest(ticket), 0):
            self._reusable[digest(ticket)] = inf
        return is_valid
