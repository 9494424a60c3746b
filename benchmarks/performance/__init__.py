"""The rows of benchmarks/speed.py. Each gives Markdown."""
