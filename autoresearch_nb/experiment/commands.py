"""What a config would run, for a person who is asked to allow it."""

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.experiment.config import Config
from autoresearch_nb.experiment.preflight import commands_of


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
