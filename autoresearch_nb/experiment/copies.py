"""A loop's copies of the project: its own and one for each job, each with its device, and measured here or on Dask."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearch_nb.compute.devices import Device
from autoresearch_nb.experiment.evaluate import Evaluator, Reading
from autoresearch_nb.experiment.snapshot import Snapshot

if TYPE_CHECKING:
    from autoresearch_nb.experiment.remote import Cluster


class Copies:
    def __init__(self, devices: Sequence[Device], scheduler: Callable[[], str | None]) -> None:
        """`scheduler` is asked each time that the run goes on, since a cluster's address may change."""
        self.own = _Evaluator(None, devices[0], self._connect)
        self.jobs = [_Evaluator(slot, device, self._connect) for slot, device in enumerate(devices) if len(devices) > 1]
        self._scheduler, self._connecting = scheduler, threading.Lock()
        self._cluster: Cluster | None = None

    def keep_files_in(self, folder: Path) -> None:
        for evaluator in (self.own, *self.jobs):
            evaluator.keep_files_in(folder)

    def use(self, snapshot: Snapshot, linked: list[str]) -> None:
        for evaluator in (self.own, *self.jobs):
            evaluator.use(snapshot, linked)

    def close(self, repo: Path) -> None:
        cluster, self._cluster = self._cluster, None
        if cluster:
            cluster.close()
        for evaluator in (self.own, *self.jobs):
            evaluator.close(repo)

    def _connect(self) -> Cluster | None:
        with self._connecting:
            if self._cluster is None and (scheduler := self._scheduler()):
                from autoresearch_nb.experiment.remote import Cluster

                self._cluster = Cluster(scheduler)
            return self._cluster


class _Evaluator(Evaluator):
    """The copy is always here, where the proposer edits it and its diff is checked."""

    def __init__(self, slot: int | None, device: Device, connect: Callable[[], Cluster | None]) -> None:
        super().__init__(slot, device)
        self._connect = connect

    def read(self, *arguments: Any, **keywords: Any) -> Reading:
        if (cluster := self._connect()) is None:
            return super().read(*arguments, **keywords)
        reading, worker = cluster.read(self, *arguments, **keywords)
        self.place = f"{worker} {self.device.name}".strip()
        return reading
