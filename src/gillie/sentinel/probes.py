"""Does the vault open?"""

from gillie.core.probes import Finding, Probe
from gillie.sentinel.vault import Vault


def probes(vault: Vault) -> list[Probe]:
    async def opens() -> Finding:
        place = vault.key_place()
        return Finding(
            "ok", f"{len(vault.all())} stored; the key is in {place}" if place else "Nothing stored yet"
        )

    return [Probe("vault", opens)]
