"""Networks, losses, training loops and export. The only package that uses PyTorch."""
