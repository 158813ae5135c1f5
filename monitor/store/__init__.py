"""The SQLite file: state, trends, inbox and outbox."""
