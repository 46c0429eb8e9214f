"""How llm and agent steps come to their answer: history, sub-agents, the answer itself, then its check."""

from contract.shape import JsonObject

COMPACT = "Sum up this conversation for someone who must carry it on. Keep every fact, name, number and decision."
MERGE = "Others have each worked on a part of this. Merge their answers into one answer to the task."
JUDGE = "Judge whether the answer to the task meets these criteria. Give a brief reason, then the verdict."
VERDICT: JsonObject = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "verdict": {"enum": ["pass", "fail"]}},
    "required": ["verdict"],
}
