CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    email VARCHAR(254) NOT NULL,
    items TEXT NOT NULL
);

CREATE INDEX orders_by_email ON orders (email);
