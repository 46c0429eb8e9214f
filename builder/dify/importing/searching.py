"""The knowledge retrieval node."""

import re

from pydantic import Field

from builder.dify.importing.draft import Mapped
from builder.dify.importing.reader import Reader
from builder.dify.importing.shape import Count, Part, Selector, Text
from builder.dify.importing.values import Source, member
from contract import limits
from contract.shape import JsonObject
from contract.workflow.data_steps import TableStep
from contract.workflow.knowledge_steps import KnowledgeSearchStep
from contract.workflow.table import Columns

SEARCH_SETTINGS = ("dataset_ids", "retrieval_mode", "multiple_retrieval_config", "single_retrieval_config")
FILTER_SETTINGS = ("metadata_filtering_mode", "metadata_filtering_conditions", "metadata_model_config")


class Ranking(Part):
    top_k: Count = 4


class Retrieval(Part):
    query_variable_selector: Selector = []
    dataset_ids: list[Text] = []
    multiple_retrieval_config: Ranking = Field(default_factory=Ranking)


def retrieval(reader: Reader) -> Mapped:
    settings = reader.settings(Retrieval)
    dataset = re.sub(r"[^A-Za-z0-9]", "", "".join(settings.dataset_ids[:1]))[:8]
    reader.remark("Its documents are not in the file, and its reranking, thresholds and filters are kept but not used.")
    if len(settings.dataset_ids) > 1:
        reader.remark("It searches one knowledge base. Put the documents of all its datasets there.")
    query = reader.printed(settings.query_variable_selector)
    step = KnowledgeSearchStep(
        id=reader.id,
        lenient=reader.lenient,
        base=f"dataset-{dataset}" if dataset else "dataset",
        query=query,
        limit=min(max(int(settings.multiple_retrieval_config.top_k), 1), limits.PASSAGES),
        imported=reader.kept(*SEARCH_SETTINGS, *FILTER_SETTINGS),
    )
    mapped = Mapped([step], {"result": reader.own("passages", "array[object]"), "text": reader.own("text", "string")})
    nodes, readers = reader.draft.layout.nodes, reader.draft.read.get(reader.node.id, {}).get("result", ())
    if any(nodes[id].type != "llm" for id in readers):  # code and templates know the passages by Dify's names
        about: JsonObject = {"document_name": "{{ row.document }}"}
        named = Columns(set={"content": "{{ row.text }}", "title": "{{ row.document }}", "metadata": about}, only=True)
        table = TableStep(id=reader.helper_id("result"), rows=mapped.gives["result"].template, operations=[named])
        mapped.steps.append(table)
        mapped.gives["result"] = Source(member(table.id, "rows"), "array[object]", nullable=False)
    return mapped
