"""labelgauge beside its peers, and beside itself on ten times the input. Run: python run.py benchmark"""
