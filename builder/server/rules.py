"""Who may use each route, by blueprint and function. A route with no rule is denied to all.

The actions of a conversation have their rules in `contract.access`.
"""

from typing import Literal, TypeAlias

from contract.access import Role

Rule: TypeAlias = Role | Literal["anyone", "own_credential"]
"""The least role; or no sign-in at all; or a key, signature or secret link that the route itself checks."""

ROUTE_RULES: dict[str, dict[Rule, str]] = {
    "access": {"anyone": "me sign_in sign_out"},
    "assistants": {"own_credential": "exchange"},
    "audit": {"admin": "listing export"},
    "chat_service": {"own_credential": "say stop conversations remove messages"},
    "chats": {"builder": "say_to_draft read_draft stop_draft", "own_credential": "info say read stop"},
    "connections": {"viewer": "listing", "builder": "test", "admin": "save save_curl remove"},
    "doors": {"own_credential": "form submit result output hook"},
    "editing": {
        "viewer": "kinds check scope needs revisions compare preview_revert placed example",
        "builder": "try_step place",
    },
    "knowledge": {"viewer": "listing search", "builder": "add_sample add remove remove_document"},
    "models": {"viewer": "settings", "admin": "save remove choose offered test"},
    "monitoring": {"anyone": "health ready", "own_credential": "metrics"},
    "page": {"anyone": "page"},
    "prompts": {"builder": "from_hint"},
    "publishing": {
        "viewer": "preview",
        "publisher": "publication choose_live create_key revoke_key open_door close_door "
        "sample set_schedule remove_schedule set_notify",
    },
    "reading": {"viewer": "rows", "builder": "value workflow recording"},
    "resources": {"viewer": "listing users of_plan", "publisher": "audit"},
    "retention": {"viewer": "policy", "admin": "set_policy preview"},
    "runs": {
        "viewer": "listing detail inbox",
        "builder": "start cancel resume rerun",
        "publisher": "decide resolve delete",
    },
    "secrets": {"admin": "listing save remove"},
    "service": {"own_credential": "run look stop parameters info openapi upload"},
    "sessions": {"viewer": "view frames moment recording socket", "builder": "create act"},
    "skills": {"viewer": "listing detail", "builder": "test", "publisher": "retire"},
    "templates": {"viewer": "listing workflow", "builder": "save rename remove"},
    "values": {"viewer": "value download"},
    "workflows": {
        "viewer": "listing summary file export versions",
        "builder": "rename duplicate remove restore",
        "admin": "erase",
        "publisher": "publish",
    },
    "workspace": {"viewer": "info", "admin": "set_policy"},
}


def rule_of(endpoint: str) -> Rule | None:
    area, _, function = endpoint.rpartition(".")
    return next((rule for rule, names in ROUTE_RULES.get(area, {}).items() if function in names.split()), None)
