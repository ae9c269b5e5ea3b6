"""Tiny moving objects: the inputs of T-RexNet, its decoding, and tracks."""
