"""The OWASP Top 10 of 2021 and STRIDE, by which coverage is counted."""

from typing import Literal, get_args

from autoresearch_nb.engine.issues import Severity

Owasp = Literal["A01", "A02", "A03", "A04", "A05", "A06", "A07", "A08", "A09", "A10"]
Stride = Literal["spoofing", "tampering", "repudiation", "disclosure", "denial", "elevation"]
Viewpoint = Literal["outside attacker", "insider", "supply chain", "infrastructure"]

STRIDE: tuple[Stride, ...] = get_args(Stride)
OWASP: dict[Owasp, tuple[str, Stride]] = {
    "A01": ("Broken access control", "elevation"),
    "A02": ("Cryptographic failures", "disclosure"),
    "A03": ("Injection", "tampering"),
    "A04": ("Insecure design", "denial"),
    "A05": ("Security misconfiguration", "disclosure"),
    "A06": ("Vulnerable components", "tampering"),
    "A07": ("Authentication failures", "spoofing"),
    "A08": ("Integrity failures", "tampering"),
    "A09": ("Logging failures", "repudiation"),
    "A10": ("Request forgery (SSRF)", "disclosure"),
}
"""Each one's name, and the threat that it most often is."""

# ruff's S rules have bandit's numbers.
_RULES: list[tuple[Owasp, Severity, tuple[int, ...]]] = [
    ("A01", "MEDIUM", (103, 108, 202, 306)),
    ("A02", "HIGH", (323, 501, 502, 503, 507)),
    ("A02", "MEDIUM", (303, 304, 305, 312, 321, 324, 504, 505, 508, 509)),
    ("A02", "LOW", (311,)),
    ("A03", "HIGH", (102, 307, 602, 605)),
    ("A03", "MEDIUM", (308, 601, 604, 608, 609, 610, 611, 701, 702, 703, 704)),
    ("A03", "LOW", (603, 606, 607)),
    ("A04", "LOW", (113,)),
    ("A05", "HIGH", (201,)),
    ("A05", "MEDIUM", (104, 612, *range(313, 321))),
    ("A07", "MEDIUM", (105, 106, 107)),
    ("A08", "HIGH", (301, 302, 506)),
    ("A08", "MEDIUM", (614, 615)),
    ("A09", "LOW", (110, 112)),
    ("A10", "MEDIUM", (310,)),
]


def of_rule(number: int) -> tuple[Owasp, Severity]:
    return next(((owasp, severity) for owasp, severity, numbers in _RULES if number in numbers), ("A05", "LOW"))
