"""From a visit to a verdict: action evidence, scene evidence and their fusion."""
