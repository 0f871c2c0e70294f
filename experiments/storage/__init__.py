"""The SQLite store, and reading it back."""
