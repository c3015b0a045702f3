"""Routes and their success codes agree with the most authoritative document that gives them."""

import re
from collections import defaultdict

from autoresearch_nb.workflows.converge import authority
from autoresearch_nb.workflows.converge.checks import errors
from autoresearch_nb.workflows.converge.checks.endpoints import NOT_CURRENT, Route, recode, routes
from autoresearch_nb.workflows.converge.checks.likeness import closest, is_slip
from autoresearch_nb.workflows.converge.checks.scope import CheckContext, swap
from autoresearch_nb.workflows.converge.markdown.document import Document
from autoresearch_nb.workflows.converge.records import Fix, Severity

_ANOTHER_CASE = re.compile(
    r"(?i)(?<![\w-])(?:same|twice|already|idempoten\w+|repeated|duplicate|second time|dry[- _]?run|again(?= returns))\b"
)
"""A contract may give only the usual case, and a repeated request often has a code of its own."""
_VALUE = re.compile(r"\*|.*\d.*")
_VERSION = re.compile(r"v\d+")


def check(scope: CheckContext) -> None:
    errors.check(scope)
    found = [route for document in scope.current for route in scope.once(routes, document)]
    if not found:
        return
    # A route cuts across modules, so the project's own rules come into it.
    ruling = [route for document in scope.authorities for route in routes(document)]
    listed = [route for route in found if route.role not in ("adr", "pattern", "architecture")]
    best = min(
        (route.role for route in listed), key=lambda role: (role != "contract", authority.rank(role)), default=""
    )
    declared: dict[tuple[str, tuple[str, ...]], Route] = {}
    first_file = listed[0].document if listed else None
    for route in listed:
        if route.role == best and (best or route.document is first_file):
            declared.setdefault((route.verb, route.shape), route)
    endpoints = defaultdict(list)
    for route in [*ruling, *found]:
        home = declared.get((route.verb, route.shape)) or _instance_of(route, declared)
        endpoints[(home or route).verb, (home or route).shape].append(route)
        if route.document.path in scope.own and declared:
            _spelling(scope, route, home, declared)
    for mentions in endpoints.values():
        _codes(scope, [route for route in mentions if route.codes])


def _instance_of(route: Route, declared: dict[tuple[str, tuple[str, ...]], Route]) -> Route | None:
    """The one endpoint that it fills in with values, or gives with more or less of a prefix."""

    def fits(shape: tuple[str, ...]) -> bool:
        pairs = list(zip(reversed(shape), reversed(route.shape), strict=False))
        prefix = max(shape, route.shape, key=len)[: -len(pairs)]
        is_prefix = all(part == "api" or _VERSION.fullmatch(part) for part in prefix)
        return is_prefix and all(own == theirs or theirs == "*" for theirs, own in pairs)

    fitting = [each for (verb, shape), each in declared.items() if verb == route.verb and fits(shape)]
    return fitting[0] if fitting else None


def _is_near(route: Route, other: Route) -> bool:
    if route.verb != other.verb or len(route.shape) != len(other.shape):
        return False
    pairs = [(a, b) for a, b in zip(route.shape, other.shape, strict=True) if a != b and b != "*"]
    return len(pairs) == 1 and (is_slip(*pairs[0]) or all(map(_VERSION.fullmatch, pairs[0])))


def _has_too(scope: CheckContext, document: Document, route: Route) -> bool:
    return any((each.verb, each.shape) == (route.verb, route.shape) for each in scope.once(routes, document))


def _aligned(route: Route, other: Route) -> str:
    """The other's path, with this one's example values."""
    own, theirs = route.path.split("/"), other.path.split("/")
    if len(own) != len(theirs):
        return other.path
    is_value = [False, *(b == "*" and a != "*" for a, b in zip(route.shape, other.shape, strict=True))]
    return "/".join(a if keep else b for a, b, keep in zip(own, theirs, is_value, strict=False))


def _spelling(
    scope: CheckContext, route: Route, home: Route | None, declared: dict[tuple[str, tuple[str, ...]], Route]
) -> None:
    document, role = route.document, next(iter(declared.values())).role
    is_stale = authority.settles(role, route.role)
    names = [re.findall(r"\w+", each.path) for each in (route, home or route)]
    is_other_notation = home and ("{" in home.path) != ("{" in route.path)  # `:id` is the router's own name for it
    if home and (home.shape != route.shape or names[0] == names[1] or is_other_notation or not is_stale):
        scope.passed("route", document, route.line)
        return
    if NOT_CURRENT.search(document.lines[route.line]) or not scope.may_guess():
        return
    meant = [home] if home else [each for each in declared.values() if _is_near(route, each)]
    sure = is_stale and len(meant) == 1
    severity: Severity = "FAIL" if role and route.role else "WARN"
    if meant and not is_stale and not is_slip(route.path, meant[0].path) and _has_too(scope, document, meant[0]):
        severity = "WARN"  # it gives both versions
    if not meant:
        # Only a contract claims to list every endpoint, and only its own resources.
        resources = {part for _, shape in declared for part in shape if part != "api" and not _VALUE.fullmatch(part)}
        if role != "contract" or not is_stale or not (resources & set(route.shape) or route.role == "tests"):
            return
        paths = {each.path: each for each in declared.values() if each.verb == route.verb}
        meant = [paths[path] for path in closest(route.path, paths)]
        severity = "FAIL" if route.role == "tests" and resources & set(route.shape) else "WARN"
    fixes = [
        swap(document, route.line, route.column, route.path, _aligned(route, each), renames=sure) for each in meant
    ]
    for other in meant[:1] if not sure else ():  # the slip may be on either side
        if other.document.path in scope.own and not authority.is_record(other.document.path):
            change = swap(other.document, other.line, other.column, other.path, _aligned(other, route))
            fixes.append(Fix(label=f"at {other.document.name}:{other.line}, {change.label}", edits=change.edits))
    source = (meant[0] if meant else next(iter(declared.values()))).document.name
    scope.report(
        "route",
        document,
        route.line,
        f"`{route}` is not in {source}" + (f", which has `{meant[0]}`." if meant else "."),
        key=str(route),
        severity=severity,
        fixes=fixes,
        sure=sure,
        recommended=len(meant) == 1,
        against=[each.document.cite(each.line) for each in meant],
        about=route.path,
    )


def _codes(scope: CheckContext, mentions: list[Route]) -> None:
    if not mentions:
        return
    # The contract answers to the PRD and the ADRs, and everything below it answers to the contract.
    top = min(mentions, key=lambda route: authority.rank(route.role))
    contract = next((route for route in mentions if route.role == "contract"), top)
    for route in mentions:
        ruler = contract if authority.rank(route.role) > authority.rank(contract.role) else top
        peers = [each for each in mentions if each.document is ruler.document and each.role == ruler.role]
        right = {code.text for each in peers for code in each.codes}
        if right & {code.text for code in route.codes}:
            scope.passed("status-code", route.document, route.codes[0].line)
            continue
        is_disputed = ruler is not top and not right & {code.text for code in top.codes}
        if is_disputed and {code.text for code in route.codes} & {code.text for code in top.codes}:
            continue  # it is settled with the contract's own finding
        code, theirs = route.codes[0], ruler.codes[0]
        fixes = [recode(route.document, code, new) for new in sorted(right)]
        sure = authority.settles(ruler.role, route.role) and len(right) == len(route.codes) == 1 and not is_disputed
        lines = (route.document.lines[at].replace(route.path, "") for at in {route.line, code.line})
        sure = sure and not any(map(_ANOTHER_CASE.search, lines))
        if not sure and ruler.document.path in scope.own and not authority.is_record(ruler.document.path):
            fixes.append(recode(ruler.document, theirs, code.text))
        scope.report(
            "status-code",
            route.document,
            code.line,
            f"`{route}` answers {code.text} here, and {' or '.join(sorted(right))} in {ruler.document.name}.",
            key=str(route),
            fixes=fixes,
            sure=sure,
            recommended=authority.rank(ruler.role) < authority.rank(route.role),
            against=[ruler.document.cite(theirs.line)],
            about=route.path,
        )
