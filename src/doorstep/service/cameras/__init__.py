"""A thread for each camera."""
