"""Message to Block to Span."""
