"""How results look: in a terminal, on a page, in a chart and in CSV. Nothing is computed here."""
