"""Any tool's loop log as one tidy table, and what it shows."""
