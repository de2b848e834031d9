"""The networks behind the methods, one file a family."""
