"""The stages, joined up."""
