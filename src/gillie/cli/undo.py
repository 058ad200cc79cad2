"""The command that reverses a run."""

from dataclasses import asdict

from gillie.cli.terminal import FAILED, JsonFlag, opened, print_list, tell


async def undo(run: str = "", /, *, overwrite: bool = False, json: JsonFlag = False) -> int:
    """Reverse what a run changed, and list what could not be reversed.

    Parameters
    ----------
    run
        As gillie log shows it. Without it, the latest run that has something left to undo.
    overwrite
        Also put back files that were changed since. Their later versions are kept.
    """
    async with opened() as app:
        run = run or app.undo.latest() or ""
        steps = await app.undo.reverse(run, overwrite) if run else []
    print_list(list(map(asdict, steps)), ("outcome", "target", "detail"), json, "There is nothing to undo.")
    outcomes = {step.outcome for step in steps}
    if "conflict" in outcomes:
        tell(f"gillie undo {run} --overwrite reverses the conflicts too, and keeps their later versions.")
    return FAILED if "failed" in outcomes else 0
