"""Webhook deliveries to a merchant's own server."""

from shop.channels import MAX_ATTEMPTS, HttpChannel


class Webhook(HttpChannel):
    def payload(self, event: dict[str, object]) -> dict[str, object]:
        return event

    def deliver(self, event: dict[str, object], is_test: bool = False) -> bool:
        # A failed test delivery is never retried, because the merchant is waiting for the result.
        attempts = 1 if is_test else MAX_ATTEMPTS
        # TODO: Retry failed webhook deliveries with backoff
        return any(self.post(event) for _ in range(attempts))
