"""The standard tables, the graph model and the labelling tasks, each declared once."""
