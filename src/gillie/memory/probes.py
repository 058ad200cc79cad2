"""Are the notes readable, and has all that was to be forgotten gone?"""

from gillie.core.probes import Finding, Probe
from gillie.memory.service import Memory


def probes(memory: Memory) -> list[Probe]:
    async def notes() -> Finding:
        memory.notes.sync()
        memory.finish_forgetting()  # which a crash may have cut off
        if memory.notes.faults:
            return Finding("failed", " ".join(why for _, why in memory.notes.faults.values()))
        if concerns := _concerns(memory):
            return Finding("warning", " ".join(concerns))
        counts = memory.lines.notes()
        return Finding("ok", f"{sum(counts.values())} facts in {len(counts)} notes")

    return [Probe("memory", notes)]


def _concerns(memory: Memory) -> list[str]:
    concerns = []
    if memory.is_forgetting():
        concerns.append("Something that you asked to forget is erased only once a run ends: end or stop it.")
    kept = memory.lines.where("NOT fact AND gone IS NULL")
    if secrets := sorted({line.note for line in kept if line.said.lead and memory.is_secret(line.text)}):
        concerns.append(
            f"A line in {secrets[0]} looks like a secret and is never recalled: move it to the vault."
        )
    if any(line.owners for line in memory.recall.standing()[1]):
        concerns.append(
            "Some of your lines in SOUL.md and USER.md do not fit the profile, and come up only when "
            "relevant: shorten them, or raise memory.profile_characters."
        )
    return concerns
