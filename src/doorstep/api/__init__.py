"""The Python interface. The command line is built on it."""
