"""Taking an order."""

import sqlite3

from shop.webhooks import Webhook

MAX_ITEMS = 50


def place_order(db: sqlite3.Connection, email: str, items: list[str], urls: list[str]) -> int | None:
    if len(items) > MAX_ITEMS:
        raise ValueError(f"An order holds at most {MAX_ITEMS} items")
    order = db.execute("INSERT INTO orders (email, items) VALUES (?, ?)", (email, ",".join(items))).lastrowid
    db.commit()
    announce({"order": order}, urls)
    return order


def announce(event: dict[str, object], urls: list[str]) -> None:
    for url in urls:
        Webhook(url).deliver(event)
