"""Boxes, pictures, results, metrics and errors."""
