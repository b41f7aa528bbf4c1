"""Every option, declared once. The command line, the study file and `lg.check` all take these fields."""
