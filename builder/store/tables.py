"""Defines every table. A table's queries are in the module of its name, or in the one service that uses it."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Text,
    UniqueConstraint,
    false,
)

from builder.store.base import KeyedTable, UtcDateTime, now

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)

TRANSIENT = {"transient": True}
"""Marks a table that only describes running processes, and is left out of backups."""

# Workflows
workflows = KeyedTable(
    "workflows",
    metadata,
    Column("id", String, primary_key=True),
    Column("revision", Integer, nullable=False, default=0),
    Column("live_version", Integer),
    # Copied from the draft, so that a list need not open every revision.
    Column("name", String, nullable=False, default="", index=True),
    Column("draft_title", Text, nullable=False, server_default=""),  # the last that was not empty
    Column("steps", Integer, nullable=False, default=0),
    Column("title", Text, nullable=False, default=""),  # the draft's or the given title, whichever is newer
    Column("given_title", Text),  # set by renaming, and also shown on the live version
    Column("published_name", String),  # the name of the newest version
    Column("audit_name", String),
    Column("removed_at", UtcDateTime),
    Column("was_live", Integer),  # the live version when it was last removed
)
revisions = KeyedTable(
    "revisions",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("content", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)
checkpoints = KeyedTable(
    "checkpoints",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("workflow_id", ForeignKey(workflows.c.id), nullable=False, index=True),
    Column("revision", Integer, nullable=False),
    Column("label", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)
versions = KeyedTable(
    "versions",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("verdict", String, nullable=False),
    Column("waiver", Text),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)
positions = KeyedTable(
    "positions",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("step", String, primary_key=True),
    Column("x", Float, nullable=False),
    Column("y", Float, nullable=False),
)
skills = KeyedTable(
    "skills",
    metadata,
    Column("name", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("goal", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("retired", Boolean, nullable=False, default=False),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
    Column("workflow_id", String),  # no foreign key: a skill outlives its workflow
)
templates = KeyedTable(
    "templates",
    metadata,
    Column("id", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)

# Building sessions
sessions = KeyedTable(
    "sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("workflow_id", ForeignKey(workflows.c.id), nullable=False, index=True),
    Column("state", String, nullable=False),
    Column("return_state", String, nullable=False, server_default="execution"),
    Column("version", Integer, nullable=False),
    Column("context", Text, nullable=False),
    Column("goal", Text, nullable=False),
    Column("last_turn", Integer, nullable=False),
    Column("last_frame", Integer, nullable=False),
    Column("pending_turn", Integer, index=True),
    Column("updated_at", UtcDateTime, nullable=False, default=now, onupdate=now),
)
turns = KeyedTable(
    "turns",
    metadata,
    Column("session_id", ForeignKey(sessions.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("client_id", String),
    Column("content", Text, nullable=False),
    Column("result", Text),
    Column("at", UtcDateTime, nullable=False, default=now),
    UniqueConstraint("session_id", "client_id"),
)
frames = KeyedTable(
    "frames",
    metadata,
    Column("session_id", ForeignKey(sessions.c.id), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("kind", String, nullable=False),
    Column("content", Text, nullable=False),
    Column("summarised", Text),  # the frame with summaries, if it has large values
    Index(None, "session_id", "kind", "seq"),
)

# Runs
run_workflows = KeyedTable(
    "run_workflows",
    metadata,
    Column("hash", String, primary_key=True),
    Column("content", JSON, nullable=False),
)
runs = KeyedTable(
    "runs",
    metadata,
    Column("run_id", String, primary_key=True),
    Column("workflow_id", String),  # no foreign key: a file can be run without being saved
    Column("workflow_name", String, nullable=False),
    Column("workflow_hash", ForeignKey(run_workflows.c.hash), nullable=False),
    Column("version", Integer),
    Column("is_test", Boolean, nullable=False),
    Column("simulates_writes", Boolean, nullable=False),
    Column("status", String, nullable=False),
    Column("wake_at", UtcDateTime),  # On a running run, it marks a decision that the owner has not seen.
    Column("owner", String),
    Column("foreground", String),  # the command that started the run, until it hands the run over
    Column("token", Integer, nullable=False),  # the fencing token, which each claim raises
    Column("steps_left", Integer),
    Column("reruns", Integer, nullable=False),
    Column("cancel_asked", Boolean, nullable=False),
    Column("now", String, nullable=False),
    Column("trigger", String),
    Column("rerun_of", String),  # no foreign key: a rerun may outlast it
    Column("started_by", String, nullable=False),
    Column("started_at", UtcDateTime, nullable=False),
    Column("finished_at", UtcDateTime),
    Column("fault", JSON(none_as_null=True)),
    Column("outputs", JSON, nullable=False),
    Column("inputs", JSON, nullable=False),
    Column("notes", JSON(none_as_null=True)),
    Index(None, "is_test", "started_at"),
    Index(None, "workflow_id", "is_test", "started_at"),
    Index(None, "status", "is_test", "started_at"),
    Index(None, "status", "wake_at"),
    Index(None, "workflow_id", "status", "finished_at"),
    Index(None, "workflow_id", "status", "is_test", "started_at"),
)
run_steps = KeyedTable(
    "run_steps",
    metadata,
    Column("run_id", ForeignKey(runs.c.run_id, ondelete="CASCADE"), primary_key=True),
    Column("step", String, primary_key=True),
    Column("path", String, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("status", String, nullable=False),
    Column("source", String, nullable=False),
    Column("handle", String, nullable=False),
    Column("at", Float, nullable=False),
    Column("milliseconds", Float, nullable=False),
    Column("input_tokens", Integer),
    Column("output_tokens", Integer),
    Column("question", Text),
    Column("sequel", Text),
    Column("decision", Text),
    Column("fault", Text),
    Column("exchange", Text),
    Column("inputs", Text, nullable=False),
    Column("outputs", Text, nullable=False),
    Column("notes", Text),
    Column("lineage", Text),
)
run_files = KeyedTable(
    "run_files",
    metadata,
    Column("run_id", ForeignKey(runs.c.run_id, ondelete="CASCADE"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("text", Text, nullable=False),
)
blobs = KeyedTable(
    "blobs",
    metadata,
    Column("hash", String, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
blob_uses = KeyedTable(
    "blob_uses",
    metadata,
    Column("hash", ForeignKey(blobs.c.hash, ondelete="CASCADE"), primary_key=True),
    Column("owner", String, primary_key=True, index=True),  # an id, or the hash of a workflow that was run
)
seen_items = KeyedTable(
    "seen_items",
    metadata,
    Column("place", String, primary_key=True),  # the workflow, and the step in it
    Column("key", String, primary_key=True),
    Column("state", String, nullable=False),
    Column("run_id", String, nullable=False, index=True),  # no foreign key: an item outlasts its run
    sqlite_with_rowid=False,
)
seen_writes = KeyedTable(
    "seen_writes",
    metadata,
    Column("place", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("label", String, primary_key=True),
    Column("run_id", ForeignKey(runs.c.run_id), nullable=False, index=True),  # This keeps the run from being pruned.
    Column("step", String, nullable=False),
    Column("path", String, nullable=False),
)

# Published workflows
api_keys = KeyedTable(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("workflow_id", ForeignKey(workflows.c.id), nullable=False, index=True),
    Column("ends_with", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)
uploads = KeyedTable(
    "uploads",
    metadata,
    Column("id", String, primary_key=True),
    Column("workflow_id", ForeignKey(workflows.c.id), nullable=False),
    Column("name", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now, index=True),
    Column("content", LargeBinary, nullable=False),
)
doors = KeyedTable(
    "doors",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("kind", String, primary_key=True),
    Column("token", String, nullable=False, unique=True),
    Column("signed", Boolean, nullable=False),
)
deliveries = KeyedTable(
    "deliveries",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("signature", String, primary_key=True),
    Column("key", String, nullable=False),  # the delivery's id, as first sent
    Column("started", String),  # the id of its run, which may have been pruned
)
schedules = KeyedTable(
    "schedules",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("cron", String, nullable=False),
    Column("zone", String, nullable=False),
    Column("since", UtcDateTime, nullable=False, default=now),  # All times up to this one have been handled.
    Column("last", Text, nullable=False, default=""),
    Column("inputs", JSON, nullable=False),
    Column("may_overlap", Boolean, nullable=False, server_default=false()),
    Column("by_hand", Boolean, nullable=False, server_default=false()),  # A person set the time, not a goal.
)
notifications = KeyedTable(
    "notifications",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("content", Text, nullable=False),
    Column("address", String, nullable=False),  # the base URL of its links
    Column("since", UtcDateTime, nullable=False, default=now),  # All failures up to this one were reported.
)
conversations = KeyedTable(
    "conversations",
    metadata,
    Column("id", String, primary_key=True),
    Column("workflow", String, nullable=False),  # its id; for a file, its name
    Column("channel", String, nullable=False),
    Column("end_user", String, nullable=False),
    Column("name", Text, nullable=False),
    Column("length", Integer, nullable=False),  # its turns, answered or not
    Column("created_at", UtcDateTime, nullable=False),
    Column("updated_at", UtcDateTime, nullable=False),
    Column("inputs", JSON, nullable=False),
    Index(None, "workflow", "end_user", "updated_at"),
)
conversation_turns = KeyedTable(
    "conversation_turns",
    metadata,
    Column("run_id", String, primary_key=True),  # no foreign key: a turn may outlast its run
    Column("conversation_id", ForeignKey(conversations.c.id, ondelete="CASCADE"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("at", UtcDateTime, nullable=False),
    Column("message", Text, nullable=False),
    Column("answer", Text),
    Column("variables", JSON(none_as_null=True)),
    UniqueConstraint("conversation_id", "number"),
)

# The workspace
preferences = KeyedTable(
    "preferences",
    metadata,
    Column("name", String, primary_key=True),
    Column("content", Text, nullable=False),
)
users = KeyedTable(
    "users",
    metadata,
    Column("name", String, primary_key=True),
    Column("role", String, nullable=False),
    Column("password", String, nullable=False),
)
user_tokens = KeyedTable(
    "user_tokens",
    metadata,
    Column("digest", String, primary_key=True),
    Column("name", ForeignKey(users.c.name), nullable=False, index=True),
    Column("expires", UtcDateTime),  # Browser tokens expire, and personal tokens do not.
)
secrets = KeyedTable(
    "secrets",
    metadata,
    Column("name", String, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
    Column("address", String),
    Column("at", UtcDateTime, nullable=False, default=now),
)
audits = KeyedTable(
    "audits",
    metadata,
    Column("kind", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)
audit_log = KeyedTable(
    "audit_log",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at", UtcDateTime, nullable=False, default=now),
    Column("actor", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("subject", String, nullable=False),
    Column("text", Text, nullable=False),
    Column("hash", String),
)
audit_details = KeyedTable(  # The end of an entry's text, if it holds a run's data, which is erased with its workflow.
    "audit_details",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("workflow_id", String, nullable=False),
    Column("text", Text, nullable=False),
)
knowledge_bases = KeyedTable(
    "knowledge_bases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False, unique=True),
)
documents = KeyedTable(
    "documents",
    metadata,
    Column("id", String, primary_key=True),
    Column("base_id", ForeignKey(knowledge_bases.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("name", String, nullable=False),
    Column("passages", Integer, nullable=False),
    Column("pages", Integer),
    Column("embedder", String),
    Column("added_at", UtcDateTime, nullable=False, default=now),
)
passages = KeyedTable(
    "passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document_id", ForeignKey(documents.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("headings", Text, nullable=False),
    Column("page", Integer),
    Column("text", Text, nullable=False),
    Column("vector", LargeBinary),
)

# Running processes
leases = KeyedTable(
    "leases",
    metadata,
    Column("owner", String, primary_key=True),
    Column("until", UtcDateTime, nullable=False),
    Column("takes_jobs", Boolean, nullable=False, default=False),  # Unused: Procrastinate tracks the workers.
    info=TRANSIENT,
)
turn_claims = KeyedTable(
    "turn_claims",
    metadata,
    Column("session_id", String, primary_key=True),
    Column("owner", String, nullable=False),
    Column("turn", Integer, nullable=False),  # the first turn that ran under this claim
    info=TRANSIENT,
)
tries = KeyedTable(
    "tries",
    metadata,
    Column("digest", String, nullable=False),  # The key is hashed, as it may be a mistyped password.
    Column("until", UtcDateTime, nullable=False, index=True),
    Index(None, "digest", "until"),
    info=TRANSIENT,
)
