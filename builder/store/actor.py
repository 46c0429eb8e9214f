"""On whose behalf this thread writes, for the records that are made far below a request or a turn."""

from contextvars import ContextVar

from contract.access import LOCAL

acting: ContextVar[str] = ContextVar("acting", default=LOCAL)
