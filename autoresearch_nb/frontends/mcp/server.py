"""Serves the tools over stdio, for one folder, until the client goes."""

import contextlib
import inspect
import os
import signal
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import ToolAnnotations

from autoresearch_nb._util.confinement import confine_to
from autoresearch_nb._util.errors import describe, suggest
from autoresearch_nb._util.markup import well_formed
from autoresearch_nb.engine import consent
from autoresearch_nb.engine.journal import own_version
from autoresearch_nb.frontends.mcp import skill, spec_tools, team, tools
from autoresearch_nb.frontends.mcp.jobs import Jobs


class _Server(MCPServer[Jobs]):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The SDK passes over an argument that it does not know, and keeps the words of an error to itself."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                raise ToolError(f"{name} has no argument {unknown[0]!r}. {suggest(unknown[0], known)}")
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as error:
            cause = error.__cause__
            raise ToolError(well_formed(describe(cause if isinstance(cause, Exception) else error))) from None


def serve(root: Path, *, allow_commands: bool) -> None:
    os.chdir(root)
    os.environ["AUTORESEARCH_REPO"] = str(root)
    # Under `python -m`, a file that the agent writes here could otherwise stand in for a library.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != root]
    confine_to(root)
    consent.policy.serves_agent, consent.policy.allows_commands = True, allow_commands
    jobs = Jobs()

    @contextlib.asynccontextmanager
    async def lifespan(server: MCPServer[Jobs]) -> AsyncIterator[Jobs]:
        try:
            yield jobs
        finally:
            jobs.stop_all()

    def leave(*_: object) -> None:
        jobs.stop_all()
        os._exit(0)  # the thread that reads stdin cannot be interrupted

    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, leave)
    server = _Server(
        "autoresearch-nb",
        instructions=skill.instructions(),
        version=own_version(),
        lifespan=lifespan,
        log_level="WARNING",
    )
    for tool in (*tools.READING, *tools.ACTING, *spec_tools.READING, *spec_tools.ACTING, *team.ACTING):
        server.add_tool(
            tool,
            description=" ".join((inspect.getdoc(tool) or "").split()),
            annotations=ToolAnnotations(read_only_hint=tool in (*tools.READING, *spec_tools.READING)),
            structured_output=False,
        )
    server.run("stdio")
