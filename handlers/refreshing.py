"""Catching up with a draft that another session or a command has changed."""

from contract.cards import NoticeCard
from contract.env import Env
from contract.machine import PLANNED, UNPLANNED
from contract.shape import replace
from contract.turn import Context, RepairContext, Session, StepResult, Turn
from handlers.staging import carry_over, staged_of


def refresh_draft(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    notice = NoticeCard(text="The draft was changed outside this conversation. The canvas shows it as it now stands.")
    ctx = replace(ctx, checkpoint=None, undone=None)  # going back from here would undo the other's work
    if session.state in PLANNED:
        staged = staged_of(ctx)
        ctx, cards = carry_over(env, ctx, staged, draft) if staged.base != draft.revision else (ctx, [])
        return StepResult(move="changed", context=ctx, cards=[notice, *cards])
    is_tested = ctx.proof is not None and ctx.proof.hash == draft.workflow.hash()
    still_holds = ctx.staged.base == draft.revision if ctx.staged else is_tested
    if still_holds or session.state in UNPLANNED:
        return StepResult(move="stay", context=ctx, cards=[notice])
    ctx = replace(ctx.with_questions([]), staged=None, proof=None, repair=RepairContext())
    return StepResult(move="changed", context=ctx, cards=[notice])
