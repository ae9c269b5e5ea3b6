"""Manifests and label formats."""
