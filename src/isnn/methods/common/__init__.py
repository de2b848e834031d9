"""What several methods share that is no network. Nothing here imports torch."""
