"""The one list of workflows. Functions, commands and the names in a chain all come from it.

It imports nothing, so that any layer can read it and `--help` is quick.
"""

WORKFLOWS = {
    "probe": "Question a topic until its constraints, contradictions and hidden assumptions are on paper.",
    "plan": "Turn a goal into a loop's config whose commands have been run and checked.",
    "loop": "Try changes in a private copy, and keep on a branch those that really improve one number.",
    "converge": "Review documents against a frozen check, fix what is mechanical, and ask about the rest.",
    "research": "Find out what the project already does about a feature, with evidence and a quality score.",
    "blueprint": "Turn a task into a plan and task files that a team can work from.",
    "scenario": "List the situations that a feature must cope with, in twelve dimensions, and export them as Gherkin.",
    "reason": "Attack, rewrite and blindly judge an answer, round after round, until one keeps winning.",
    "learn": "Check the links, paths, symbols and config keys in the docs against the code, and mend or write docs.",
    "debug": "Find the cause of a bug by experiments in a private copy, and get a reproduction that fails.",
    "ship": "Run a checklist and a dry run, and then deliver a branch, a release or a package at most once.",
    "predict": "Have a panel of reviewers look for trouble in code, alone and then in debate, and rank what they find.",
    "security": "Audit your own code against STRIDE and the OWASP Top 10, with scanners and checked quotes.",
}
"""Each is the folder of that name in `workflows`."""

COMMANDS = WORKFLOWS | {"fix": "Drive a checker's errors, or the bugs that debug has confirmed, to zero on a branch."}
"""What can be started by name."""

HANDED_OFF = {
    "predict": "A panel of reviewers looks for trouble before the work starts.",
    "scenario": "Edge cases and ways to fail are listed before the work starts.",
    "debug": "The code that the work builds on is searched for bugs.",
    "security": "The scope is audited for threats.",
    "reason": "The approach is attacked and rewritten until it holds.",
    "learn": "The documentation is brought up to date with what was decided.",
    "ship": "The result is checked, rehearsed and delivered.",
}
"""Stages that a chain with no model leaves to a coding agent, with a block from chain/handoff_blocks.yml to paste.

With a model it runs those that are also in `WORKFLOWS`.
"""

STAGES = tuple(dict.fromkeys((*WORKFLOWS, "fix", *HANDED_OFF)))
"""What a chain can name. `fix` is a plan and a loop that drive a checker's errors to zero."""
