"""The commands that rehearse, deliver, verify and undo each type. Nothing is run here, and no model writes any."""

import shlex
from pathlib import Path

from autoresearch_nb.workflows.ship.options import ShipOptions
from autoresearch_nb.workflows.ship.records import Delivery, Description, Shipment, Shipped, Step

# Settings of the user's could send more than was checked.
_PUSH = ("git", "push", "--no-follow-tags")


def _step(*words: str, undo: str = "", stdin: str = "") -> Step:
    return Step(command=shlex.join(words), undo=undo, stdin=stdin)


def plan(options: ShipOptions, shipment: Shipment, description: Description | None, built: Path) -> Delivery:
    """`built` is a folder for a package's files, so that those of the dry run are the ones that are published."""
    in_copy = shipment.snapshot is not None
    if options.deliver:
        step = Step(command=options.deliver, in_copy=in_copy, undo=options.undo or "")
        delivery = Delivery(summary=f"Deliver {shipment.target} with your own command.", steps=[step])
        if not options.rehearse:
            delivery.summary += " With no `rehearse`, the dry run checks only its syntax."
            delivery.rehearsal = [_step("bash", "-n", "-c", options.deliver)]
    elif shipment.type == "package":
        delivery = _package(shipment, built)
    elif description is None:
        delivery = Delivery(summary=f"You deliver {shipment.target} yourself, since there is no `deliver` command.")
    elif not shipment.remote:
        delivery = Delivery(summary="Push it.", obstacle="There is no remote. Add one with `git remote add`.")
    elif shipment.type == "code-release":
        delivery = _release(shipment, description)
    else:
        delivery = _pull_request(shipment, description, options.reviewer)
    delivery.rehearsal += [Step(command=options.rehearse or "", in_copy=in_copy)] * bool(options.rehearse)
    delivery.verify += [Step(command=options.verify or "", in_copy=in_copy)] * bool(options.verify)
    return delivery


def _is_there(shipment: Shipment, ref: str) -> Step:
    listing = shlex.join(["git", "ls-remote", shipment.remote, ref, f"{ref}^{{}}"])
    return Step(command=f"{listing} | grep ^{shipment.commit}")


def _pull_request(shipment: Shipment, description: Description, reviewer: str | None) -> Delivery:
    remote, branch, commit, ref = shipment.remote, shipment.branch, shipment.commit, f"refs/heads/{shipment.branch}"
    if not branch:
        return Delivery(summary="Push it.", obstacle=f"{shipment.target} is on no branch. Make one for it.")
    if (before := shipment.remote_refs.get(ref)) is None:
        undo = shlex.join([*_PUSH, f"--force-with-lease={ref}:{commit}", remote, f":{ref}"])
    else:  # others may have it by now, so a new commit brings the old files back
        revert = shlex.join(["git", "commit-tree", f"{before}^{{tree}}", "-p", commit, "-m", f"Revert {commit[:10]}"])
        # Without the default, a failure would leave an empty source, which deletes the branch.
        undo = f'{shlex.join([*_PUSH, remote])} "$({revert} || echo failed)":{shlex.quote(ref)}' * (before != commit)
    delivery = Delivery(
        summary=f"Push {branch} ({commit[:10]}) to {remote} ({shipment.url}).",
        rehearsal=[_step(*_PUSH, "--dry-run", remote, f"{commit}:{ref}")],
        steps=[_step(*_PUSH, remote, f"{commit}:{ref}", undo=undo)],
        verify=[_is_there(shipment, ref)],
    )
    if branch == shipment.base:
        delivery.summary += " That is the main branch, so there is no pull request."
    elif "gh" not in shipment.programs:
        delivery.summary += " Open the pull request yourself: `gh` is missing, or does not know this repository."
    elif not shipment.has_pull_request:
        delivery.summary += f" Open a pull request for {shipment.base}."
        flags = [f"--head={branch}", f"--base={shipment.base}", f"--title={description.title}", "--body-file=-"]
        flags += [f"--reviewer={reviewer}"] * bool(reviewer)
        closing = shlex.join(["gh", "pr", "close", branch])
        delivery.steps.append(_step("gh", "pr", "create", *flags, stdin=description.body, undo=closing))
    return delivery


def _release(shipment: Shipment, description: Description) -> Delivery:
    remote, tag, commit, ref = shipment.remote, shipment.tag, shipment.commit, f"refs/tags/{shipment.tag}"
    if not tag:
        return Delivery(summary="Tag it.", obstacle="There is no version to tag.")
    along = [f"{commit}:refs/heads/{shipment.branch}"] * bool(shipment.branch)
    tagging = _step("git", "tag", "-a", "-m", tag, tag, commit, undo=shlex.join(["git", "tag", "-d", tag]))
    pushing = _step(*_PUSH, "--atomic", remote, *along, ref, undo=shlex.join([*_PUSH, remote, f":{ref}"]))
    what = f"the tag and {shipment.branch}" if along else "the tag"
    delivery = Delivery(
        summary=f"Tag {commit[:10]} as {tag}, and push {what} to {remote} ({shipment.url}).",
        rehearsal=[_step(*_PUSH, "--dry-run", "--atomic", remote, *along, f"{commit}:{ref}")],
        steps=[pushing] if shipment.is_tagged else [tagging, pushing],
        verify=[_is_there(shipment, ref)],
    )
    if "gh" in shipment.programs:
        delivery.summary += " Publish a release on GitHub."
        flags = ("--verify-tag", f"--title={tag}", "--notes-file=-")
        undo = shlex.join(["gh", "release", "delete", tag, "--yes"])
        delivery.steps.append(_step("gh", "release", "create", tag, *flags, stdin=description.body, undo=undo))
    return delivery


def _package(shipment: Shipment, built: Path) -> Delivery:
    has, folder, undo = shipment.programs, shlex.quote(str(built)), ""
    if {"pyproject.toml", "setup.py"} & set(shipment.manifests):
        builders = {"uv": "uv build --out-dir", "build": "python -m build --outdir"}
        builders["pyproject-build"] = "pyproject-build --outdir"
        publishers = {"twine": "twine upload --non-interactive", "uv": "uv publish"}
        build, publish = (next((c for name, c in each.items() if name in has), "") for each in (builders, publishers))
        if not (build and publish):
            return Delivery(summary="Publish it.", obstacle="Install uv, or build and twine, or give `deliver`.")
        rehearsal = [f"{build} {folder}", *[f"twine check {folder}/*"] * ("twine" in has)]
        publish += f" {folder}/*"
    elif "package.json" in shipment.manifests:
        rehearsal, publish = ["npm publish --dry-run"], "npm publish"
    elif "Cargo.toml" in shipment.manifests:
        rehearsal, publish = ["cargo publish --dry-run"], "cargo publish"
        undo = shlex.join(["cargo", "yank", "--version", shipment.version])
    else:
        return Delivery(summary="Publish it.", obstacle="It is no Python, npm or Cargo package. Give `deliver`.")
    return Delivery(
        summary=f"Publish version {shipment.tag.removeprefix('v')} to the package's registry.",
        rehearsal=[Step(command=command, in_copy=True) for command in rehearsal],
        steps=[Step(command=publish, in_copy=True, undo=undo)],
    )


def reversal(options: ShipOptions, entry: Shipped) -> Delivery:
    was, in_copy = entry.shipment, entry.shipment.snapshot is not None
    steps = [Step(command=step.undo, in_copy=step.in_copy) for step in reversed(entry.steps) if step.undo]
    steps = [Step(command=options.undo, in_copy=in_copy)] if options.undo else steps
    return Delivery(
        summary=f"Take back the {was.type} of {was.target}, from {was.time}.",
        obstacle="" if steps else f"The {was.type} of {was.target} cannot be taken back from here. Give `undo`.",
        steps=steps,
        verify=[Step(command=options.verify or "", in_copy=in_copy)] * bool(options.verify),
    )
