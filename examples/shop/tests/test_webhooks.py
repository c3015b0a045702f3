from unittest.mock import patch

from shop.webhooks import Webhook


def test_failed_delivery_is_retried():
    with patch.object(Webhook, "post", return_value=False) as attempt:
        assert not Webhook("https://merchant.example/hook").deliver({"order": 1})
    assert attempt.call_count == 3
