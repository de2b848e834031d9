"""One file a method: its parameters and its hooks.

These files import torch inside `build` only, so that a config is validated without it.
"""
