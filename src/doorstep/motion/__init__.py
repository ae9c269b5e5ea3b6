"""From frames to visits."""
