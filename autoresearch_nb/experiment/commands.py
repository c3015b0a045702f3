"""The commands that a config would run, and what a person is told of them first."""

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted, join
from autoresearch_nb.experiment import command_safety, metric
from autoresearch_nb.experiment.config import Config
from autoresearch_nb.experiment.evaluate import as_command
from autoresearch_nb.experiment.notebook_runs import papermill_command


def commands_of(config: Config) -> dict[str, str]:
    """Verify, the guard and the holdout. One that is not set is empty."""
    given = {part: getattr(config, part) or "" for part in ("verify", "guard", "holdout")}
    # `time series.ipynb` would pass for a command.
    is_notebook = {text: text in config.scope and text.endswith(".ipynb") for text in given.values()}
    return {part: papermill_command(text) if is_notebook[text] else as_command(text) for part, text in given.items()}


def verify_command(config: Config) -> str:
    return metric.counting_to_zero(commands_of(config)["verify"])


def metric_of(config: Config, part: str) -> str | None:
    """The name of the number that a command prints. None for a guard that only has to pass."""
    return None if part == "guard" and not config.guard_direction else config.metric or ""


def refuse_credentials(config: Config) -> None:
    for name, command in (commands_of(config) | {"agent": config.agent}).items():
        if not config.accept and command_safety.has_credential(command or ""):
            raise InputError(
                f"{name}: the command seems to hold a credential, which would be stored with the run. "
                "Use an environment variable, or give `accept` if it is none."
            )


def warnings_for(config: Config) -> list[str]:
    return [
        f"{name}: {warning}"
        for name, command in commands_of(config).items()
        for warning in command_safety.check_command(command, config.repo, config.goal or "").warnings
    ]


def described(config: Config) -> dict[str, str]:
    commands = {name: command for name, command in (commands_of(config) | {"agent": config.agent}).items() if command}
    limits = [counted(config.iterations, "attempt")] if config.iterations else []
    limits += [f"{config.hours:g} h"] if config.hours else []
    about = {
        "scope": f"{', '.join(config.scope)} (any change to these files is run, unseen)" * bool(config.scope),
        "link": ", ".join(config.link),
        "limit": join(limits) if limits else "until it stops improving",
        "track": config.track or "",
        "notify": ", ".join(config.notify),
        "accept": "the screen's warnings are passed over" * config.accept,
    }
    return commands | {name: text for name, text in about.items() if text}
