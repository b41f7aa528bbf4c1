"""The colours of charts and outlines: Okabe and Ito's, which colour-blind readers can tell apart."""

INK = "#1b2430"
MUTED = "#5d6877"
RULE = "#e3e6ea"

SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d6877")
"""On white."""
OUTLINES = ("#56b4e9", "#ffb000", "#f58bd0", "#2fe0ae", "#f0e442", "#ff7043", "#a79bff", "#c8d0d8")
"""On photos, where they must be brighter."""
STANDARD = "#ffffff"
GROUND = "#2a323d"
RING = "#56b4e9"
DISPUTED = "#ff4d6d"

BLUES = ("#f3f7fb", "#dfebf5", "#c3daee", "#9cc3e2", "#6ea8d3", "#2b76b0", "#155a92")
ORANGES = ("#fdf6f0", "#fce9d9", "#f9d3b4", "#f4b583", "#ec9250", "#bd560c", "#93400a")
DARK_FROM = 5
"""The first shade that needs white text."""
