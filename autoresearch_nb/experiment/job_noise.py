"""What jobs know of the noise. Its size is learnt together, and the best code's level by each job for itself."""

from dataclasses import replace

from autoresearch_nb.experiment.comparison import is_exact, latest_groups
from autoresearch_nb.experiment.noise import Noise


class JobNoise:
    """It is kept apart from the noise of readings that are taken alone, which may be less."""

    def __init__(self) -> None:
        self._groups: tuple[tuple[float, ...], ...] = ()
        self._slots: dict[int, tuple[int, Noise]] = {}

    def of(self, slot: int, best: int, alone: Noise) -> Noise:
        """For a candidate that is to be compared with the code numbered `best`."""
        if is_exact(alone):
            return alone
        read, own = self._slots.get(slot, (-1, Noise(wary=alone.wary)))
        groups = self._groups or tuple(group for group in (*alone.groups, alone.current) if len(group) > 1)
        recent = own.recent if read == best else ()
        return replace(own, groups=groups, recent=recent, has_drifted=own.has_drifted or alone.has_drifted)

    def learn(self, slot: int, best: int, before: Noise, after: Noise) -> None:
        if not is_exact(after):
            new = [group for group in after.groups if group not in before.groups]
            self._groups, self._slots[slot] = latest_groups([*(self._groups or before.groups), *new]), (best, after)
