"""A job's share of a machine: some GPUs, or some cores."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autoresearch_nb._util.errors import InputError

_GPU = re.compile(r"(?i)(?:cuda:|gpu:)?(\d+|(?:GPU|MIG)-[\w/-]+)")
_CORES = re.compile(r"(?i)cpu:(\d{1,5})(?:-(\d{1,5}))?")
# As this process began: later, its main thread may itself be pinned.
_ALL_CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
_HELP = "Give one for each job: GPUs as 0,1 (or 0+1,2+3 for two each), cores as cpu:0-3,cpu:4-7, or just cpu."


@dataclass(frozen=True)
class Device:
    name: str = ""
    gpus: tuple[str, ...] = ()
    cores: tuple[int, ...] = ()
    share: tuple[int, int] | None = None
    """Which of so many equal parts of the cores, on whichever machine it is used."""

    @property
    def variables(self) -> dict[str, str]:
        return {"CUDA_VISIBLE_DEVICES": ",".join(self.gpus)} if self.gpus else {}

    def check_gpus_here(self) -> None:
        if not self.gpus or (found := gpus_here()) is None:
            return
        for gpu in self.gpus:
            # CUDA takes any start of a GPU's own name.
            if not any(name == gpu or (not gpu.isdigit() and name.startswith(gpu)) for name in found):
                there = ", ".join(filter(str.isdigit, found)) or "none"
                raise InputError(f"devices: there is no GPU {gpu} here. `nvidia-smi -L` lists {there}.")

    def cores_here(self) -> list[int]:
        """Raises `InputError` if this machine cannot give them."""
        if not (self.cores or self.share):
            return []
        if not hasattr(os, "sched_setaffinity"):
            raise InputError("devices: only Linux can keep a job to some cores. Leave it out.")
        free = _ALL_CORES
        if self.share:
            part, parts = self.share
            size = len(free) // parts
            cores = free[part * size : (part + 1) * size]
        else:
            cores = list(self.cores)
        if not cores or not set(cores) <= set(free):
            wanted = f"a core for each of {self.share[1]} jobs" if self.share else self.name
            raise InputError(f"devices: it needs {wanted}, and the cores here are {', '.join(map(str, free))}.")
        return cores

    @contextlib.contextmanager
    def pinned(self) -> Iterator[None]:
        """Keeps this thread to the cores, and so whatever it starts."""
        if not (cores := self.cores_here()):
            yield
            return
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, cores)
        try:
            yield
        finally:
            os.sched_setaffinity(0, before)


def gpus_here() -> list[str] | None:
    """Their numbers and names. None if that is not known: other makers' GPUs heed CUDA_VISIBLE_DEVICES too."""
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=20, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    return re.findall(r"(?m)(?<=^GPU )\d+|(?:GPU|MIG)-[\w/-]+", listed)


def parse_devices(names: Sequence[str], jobs: int) -> list[Device]:
    """One for each job."""
    if not names:
        return [Device()] * jobs
    if [name.lower() for name in names] == ["cpu"]:
        return [Device(f"cpu {part + 1} of {jobs}", share=(part, jobs)) for part in range(jobs)]
    devices = list(map(_device, names))
    used = [part for device in devices for part in (*device.gpus, *device.cores)]
    if len(set(used)) < len(used):
        raise InputError(f"devices: {', '.join(names)} names one twice, so jobs would share it. {_HELP}")
    if len(devices) < jobs:
        raise InputError(f"devices: {jobs} jobs need {jobs}, and it names {len(devices)}. {_HELP}")
    return devices[:jobs]


def _device(name: str) -> Device:
    gpus, cores = list[str](), list[int]()
    for part in map(str.strip, name.split("+")):
        if gpu := _GPU.fullmatch(part):
            gpus.append(gpu[1])
        elif (ends := _CORES.fullmatch(part)) and (span := range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
            cores += span
        else:
            raise InputError(f"devices: {name!r} is neither a GPU nor cores. {_HELP}")
    return Device(name, tuple(gpus), tuple(cores))
