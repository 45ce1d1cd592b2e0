"""Judges the hooks with random pods on a real node. See docs/dev/hook-judge.md."""
