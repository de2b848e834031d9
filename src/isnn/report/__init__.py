"""From records to tables, figures and HTML. Nothing here imports torch."""
