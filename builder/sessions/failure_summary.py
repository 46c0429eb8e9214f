"""Summarises a conversation's failure for a caller that does not see its cards."""

from collections.abc import Sequence

from contract.cards import Card, ErrorCard, TestResultCard

FAULTS_TOLD = 3


def found_faults(cards: Sequence[Card]) -> str:
    """What the latest check or test found wrong, if anything."""
    for card in reversed(cards):
        if isinstance(card, ErrorCard) and card.faults:
            return " ".join(fault.describe() for fault in card.faults[:FAULTS_TOLD])
        if isinstance(card, TestResultCard):
            faults = [f"{result.name}: {result.fault.describe()}" for result in card.report.results if result.fault]
            return " ".join([card.headline, *faults[:FAULTS_TOLD]]) if faults else ""
    return ""


def what_went_wrong(cards: Sequence[Card]) -> str:
    """The last error; and before it the faults, which a diagnosis that failed would otherwise hide."""
    error = next((card for card in reversed(cards) if isinstance(card, ErrorCard)), None)
    told = f"{error.title}. {error.message} {error.next}" if error else ""
    return told if error and error.faults else f"{found_faults(cards)} {told}".strip()
