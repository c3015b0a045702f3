"""Stands in for `gh`, with its issues in the file that GH_STAND_IN names."""

import json
import os
import sys
from pathlib import Path

path, words = Path(os.environ["GH_STAND_IN"]), sys.argv[1:]
store = json.loads(path.read_text())
issues, flags = store["issues"], dict(zip(words, words[1:], strict=False))  # noqa: RUF007
address = "https://github.invalid/acme/shop"
if words[:2] == ["repo", "view"]:
    print(json.dumps({"nameWithOwner": "acme/shop", "url": address}))
elif words[:2] == ["issue", "list"]:
    print(json.dumps(issues[::-1][: int(flags["--limit"])]))
else:
    if words[1] == "create":
        number = len(issues) + 1
        issues.append({"number": number, "state": "OPEN", "url": f"{address}/issues/{number}"})
    issue = issues[-1] if words[1] == "create" else issues[int(words[2]) - 1]
    issue.update(title=flags["--title"], body=sys.stdin.buffer.read().decode())
    path.write_text(json.dumps(store))
    if store.get("fails_after") == len(issues):
        sys.exit("HTTP 502")
    print(issue["url"])
