"""The renderer and its stories."""
