"""The scalars in TensorBoard's event files. The files of one folder are one run."""

from collections.abc import Iterator
from pathlib import Path

from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.trajectories.readers.history import History, curve_of
from autoresearch_nb.trajectories.readers.private_copy import read_by, require

SPLITS = ("train", "validation")  # Keras writes one run to two folders
_FRAMING = 16  # bytes around each record


def is_event_file(name: str) -> bool:
    return "tfevents" in name and not name.endswith(".profile-empty")


def event_files(folder: Path) -> list[Path]:
    own = sorted(file for file in folder.glob("*tfevents*") if is_event_file(file.name) and file.is_file())
    if own or not all((folder / split).is_dir() for split in SPLITS):
        return own
    return [file for split in SPLITS for file in event_files(folder / split)]


def read_events(path: Path) -> History:
    require("tensorboard", "tensorboard", "tensorboard>=2.16", path)
    files = event_files(path) if path.is_dir() else [path]
    points: list[tuple[float, int, str, float]] = []
    notes: list[str] = []
    with read_by("TensorBoard", path):
        for file in files:
            prefix = "" if path in (file, file.parent) else f"{file.parent.name}/"
            points += ((time, step, prefix + tag, value) for time, step, tag, value in _scalars(file, notes))
    if not points:
        raise InputError(" ".join([f"{path} has no scalars to draw.", *notes]))
    if len(files) > 1:
        points.sort(key=lambda point: point[0])
    return curve_of((point[1:] for point in points), notes=notes)


def _scalars(file: Path, notes: list[str]) -> Iterator[tuple[float, int, str, float]]:
    """All of them: TensorBoard's accumulator would keep a sample."""
    from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.util.tensor_util import make_ndarray

    check_inside(file)
    unread, plugins = file.stat().st_size, dict[str, str]()
    for record in RawEventFileLoader(str(file)).Load():
        unread -= len(record) + _FRAMING
        event = Event.FromString(record)
        for value in event.summary.value:
            # Only a tag's first value has to say what it is.
            plugin = plugins.setdefault(value.tag, value.metadata.plugin_data.plugin_name)
            if value.tag == "hp_metric":  # Lightning's placeholder
                continue
            if value.HasField("simple_value"):
                yield event.wall_time, event.step, value.tag, value.simple_value
            elif value.HasField("tensor") and plugin == "scalars":
                yield event.wall_time, event.step, value.tag, float(make_ndarray(value.tensor).item())
    if unread > 0:
        notes.append(f"The last {unread:,} bytes of {file.name} are half written or damaged, and are not read.")
