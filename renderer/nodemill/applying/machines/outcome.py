"""What a rollout of machines has done, in words."""

from collections.abc import Sequence

from nodemill.applying.model import Result
from nodemill.common.wording import some
from nodemill.rollout.executor import Outcome, done
from nodemill.rollout.target import Target


def result_of(outcome: Outcome, targets: Sequence[Target]) -> Result:
    finished = [target.name for target in targets if target.name not in outcome.halted]
    others = f" The rollout of {some(finished)} went on to its end." if finished else ""

    def explained(group: str, why: str) -> str:
        own = Outcome(
            created=[key for key in outcome.created if key.group == group],
            deleted=[key for key in outcome.deleted if key.group == group],
            failed={key for key in outcome.failed if key.group == group},
        )
        return (
            f"{why}. The group stopped with {_counts(own)}, and the rest of it is as it was.{others} "
            "Apply mended values, or the old ones to roll back"
        )

    halted = {
        group: why if group in outcome.in_doubt else explained(group, why) for group, why in outcome.halted.items()
    }
    started = sum(key not in outcome.failed for key in outcome.started)
    return Result(f"{_counts(outcome)}, {started} started", halted)


def _counts(outcome: Outcome) -> str:
    counts = done(outcome)
    failed = f", {len(outcome.failed)} failed" if outcome.failed else ""
    return f"{counts.create} created, {counts.replace} replaced, {counts.delete} deleted{failed}"
