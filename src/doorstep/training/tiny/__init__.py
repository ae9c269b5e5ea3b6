"""Training T-RexNet, its variants and the shipped tiny-object models."""
