"""The wiring: what `import labelgauge` and the command line call."""
