"""Ways of telling a merchant that something has happened."""

import json
import urllib.error
import urllib.request

MAX_ATTEMPTS = 3
DELIVERED_STATUSES = (200, 201, 202, 204)


class HttpChannel:
    def __init__(self, url: str) -> None:
        self.url = url

    def payload(self, event: dict[str, object]) -> dict[str, object]:
        raise NotImplementedError

    def post(self, event: dict[str, object]) -> bool:
        body = json.dumps(self.payload(event)).encode()
        request = urllib.request.Request(self.url, body, {"Content-Type": "application/json"})
        try:
            with urllib.request.urlopen(request, timeout=30) as response:
                return response.status in DELIVERED_STATUSES
        except (urllib.error.URLError, TimeoutError):
            return False


class Chat(HttpChannel):
    def payload(self, event: dict[str, object]) -> dict[str, object]:
        return {"text": f"New order {event['order']}"}


class Pager(HttpChannel):
    def payload(self, event: dict[str, object]) -> dict[str, object]:
        return {"summary": f"Order {event['order']}", "severity": "info"}
