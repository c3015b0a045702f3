"""Routes and their success codes agree with the most authoritative document that gives them."""

from collections import defaultdict

from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.context import CheckContext
from autoresearch_nb.workflows._shared.docs.inline import words
from autoresearch_nb.workflows._shared.docs.typos import closest, is_typo, numbers
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows.converge.checks import error_codes
from autoresearch_nb.workflows.converge.checks.endpoints import Route, change_code, routes

_Declared = dict[tuple[str, tuple[str, ...]], Route]


def check(ctx: CheckContext) -> None:
    error_codes.check(ctx)
    found = [route for document in ctx.current for route in ctx.once(routes, document)]
    if not found:
        return
    # A route cuts across modules, so the project's own rules come into it.
    overarching = [route for document in ctx.authorities for route in routes(document)]
    listed = [route for route in found if route.role not in ("adr", "pattern", "architecture")]
    roles = [route.role for route in listed]
    best = "contract" if "contract" in roles else min(roles, key=authority.rank, default="")
    declared: _Declared = {}
    for route in listed:
        if route.role == best and (best or route.document is listed[0].document):
            declared.setdefault(route.key, route)
    endpoints = defaultdict(list)
    for route in [*overarching, *found]:
        home = declared.get(route.key) or _instance_of(route, declared)
        endpoints[(home or route).key].append(route)
        if route.document.path in ctx.own and declared:
            _spelling(ctx, route, home, declared)
    for mentions in endpoints.values():
        if with_codes := [route for route in mentions if route.codes]:
            _codes(ctx, with_codes)


def _is_version(part: str) -> bool:
    return part[:1] == "v" and part[1:].isdigit()


def _instance_of(route: Route, declared: _Declared) -> Route | None:
    """The one endpoint that it fills in with values, or gives with more or less of a prefix."""

    def fits(shape: tuple[str, ...]) -> bool:
        pairs = list(zip(reversed(shape), reversed(route.shape), strict=False))
        prefix = max(shape, route.shape, key=len)[: -len(pairs)]
        is_prefix = all(part == "api" or _is_version(part) for part in prefix)
        return is_prefix and all(own == theirs or theirs == "*" for theirs, own in pairs)

    return next((each for (verb, shape), each in declared.items() if verb == route.verb and fits(shape)), None)


def _is_near(route: Route, other: Route) -> bool:
    if route.verb != other.verb or len(route.shape) != len(other.shape):
        return False
    pairs = [(a, b) for a, b in zip(route.shape, other.shape, strict=True) if a != b and b != "*"]
    return len(pairs) == 1 and (is_typo(*pairs[0]) or all(map(_is_version, pairs[0])))


def _aligned(route: Route, other: Route) -> str:
    """The other's path, with this one's example values."""
    own, theirs = route.text.split("/"), other.text.split("/")
    if len(own) != len(theirs):
        return other.text
    is_value = [False, *(b == "*" and a != "*" for a, b in zip(route.shape, other.shape, strict=True))]
    return "/".join(a if keep else b for a, b, keep in zip(own, theirs, is_value, strict=False))


def _spelling(ctx: CheckContext, route: Route, home: Route | None, declared: _Declared) -> None:
    document, first = route.document, next(iter(declared.values()))
    is_stale = authority.overrules(first.role, route.role)
    names = [words(each.text) for each in (route, home or route)]
    is_other_notation = home and ("{" in home.text) != ("{" in route.text)  # `:id` is the router's own name for it
    if home and (home.shape != route.shape or names[0] == names[1] or is_other_notation or not is_stale):
        ctx.passed("route", document, route.line)
        return
    if not ctx.may_suggest():
        return
    meant = [home] if home else [each for each in declared.values() if _is_near(route, each)]
    beside = [each.line for each in ctx.once(routes, document) if meant and each.key == meant[0].key]
    if not home and route.line in beside:
        return  # a line that gives both sets one against the other
    is_misspelt = is_stale and len(meant) == 1
    severity: Severity = "FAIL" if first.role and route.role else "WARN"
    if beside and not is_stale and not is_typo(route.text, meant[0].text):
        severity = "WARN"
    if not meant:
        # Only a contract claims to list every endpoint, and only its own resources.
        resources = {part for _, shape in declared for part in shape if part not in ("api", "*") and not numbers(part)}
        if first.role != "contract" or not is_stale or not (resources & set(route.shape) or route.role == "tests"):
            return
        paths = {each.text: each for each in declared.values() if each.verb == route.verb}
        meant = [paths[path] for path in closest(route.text, paths)]
        severity = "FAIL" if route.role == "tests" and resources & set(route.shape) else "WARN"
    fixes = [route.swap(_aligned(route, each), renames=is_misspelt) for each in meant]
    if meant and ctx.may_edit(meant[0].document):  # the typo may be on either side
        fixes.append(meant[0].swap_here(_aligned(meant[0], route)))
    where = f"{meant[0].document.name}, which has `{meant[0]}`" if meant else first.document.name
    message, against = f"`{route}` is not in {where}.", [each.cite() for each in meant]
    finding = ctx.report("route", document, route.line, message, key=str(route), severity=severity, against=against)
    finding.offer(fixes, recommended=len(meant) == 1)


def _codes(ctx: CheckContext, mentions: list[Route]) -> None:
    # The contract answers to the PRD and the ADRs, and everything below it answers to the contract.
    top = min(mentions, key=lambda route: authority.rank(route.role))
    contract = next((route for route in mentions if route.role == "contract"), top)
    for route in mentions:
        reference = contract if authority.outranks(contract.role, route.role) else top
        peers = [each for each in mentions if each.document is reference.document and each.role == reference.role]
        right = {code.text for each in peers for code in each.codes}
        own, highest = {code.text for code in route.codes}, {code.text for code in top.codes}
        if right & own:
            ctx.passed("status-code", route.document, route.codes[0].line)
            continue
        is_disputed = reference is not top and not right & highest
        if is_disputed and own & highest:
            continue  # it is settled with the contract's own finding
        code, theirs = route.codes[0], reference.codes[0]
        fixes = [change_code(code, new) for new in sorted(right)]
        if ctx.may_edit(reference.document):
            fixes.append(change_code(theirs, code.text))
        message = f"`{route}` answers {code.text} here, and {' or '.join(sorted(right))} in {reference.document.name}."
        document, key, against = route.document, str(route), [theirs.cite()]
        finding = ctx.report("status-code", document, code.line, message, key=key, against=against)
        finding.offer(fixes, recommended=authority.outranks(reference.role, route.role))
