"""What `check` makes of the messages that it heard."""
