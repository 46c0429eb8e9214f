"""Every stated limit. Past one, Sayflow refuses at once and names it."""

MB = 1024 * 1024

GOAL_CHARACTERS = 10_000
UPLOAD_BYTES = 20 * MB  # a file, a request body or a socket frame
RECORDING_BYTES = 400 * MB  # with each shared workflow and value written out
EXAMPLES = 200
STEPS = 2_000
BODY_NESTING = 8
VALUE_NESTING = 60
YAML_ALIASES = 200
LOOP_ROUNDS = 10_000
PARALLEL_ITEMS = 8  # or branches, in one run
RUNS_A_PAGE = 200
INBOX_ITEMS = 500  # shown at once, the oldest first
SKILL_NESTING = 5
ATTEMPTS = 20  # of one step
WAIT_SECONDS = 400 * 24 * 3600
REPLY_BYTES = 20 * MB
STEP_OUTPUT_BYTES = 100 * MB
REDIRECTS = 5
CODE_SECONDS = 10
CODE_MEMORY_BYTES = 256 * MB
PATTERN_SECONDS = 2
TEMPLATE_SECONDS = 10
TEMPLATE_FUEL = 20_000_000  # about one unit an operation
TEXT_CHARACTERS = 50_000_000  # a text made by a template
LIST_ITEMS = 2_000_000  # a list made by a template
REPAIRS = 3
SECRET_CHARACTERS = 20_000
MODEL_TRIES = 3  # of one request
MODEL_REPLY_CHARACTERS = 1_000_000
REDOS = 5  # after a failed self-check
AGENT_TURNS = 100
TOOL_RESULT_CHARACTERS = 20_000  # what an agent is shown of one result
