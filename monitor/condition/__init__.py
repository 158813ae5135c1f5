"""Reading to State and Alarm."""
